import { signal } from "@preact/signals";
import { request } from "../api/client.ts";
import type { Source } from "../api/types.ts";
import { messageOf } from "../ui/format.ts";

/** Null until they have been read. */
export const sources = signal<Source[] | null>(null);
export const sourcesProblem = signal("");

export async function loadSources(): Promise<void> {
  try {
    sources.value = (await request<{ sources: Source[] }>("GET", "sources")).sources;
    sourcesProblem.value = "";
  } catch (error) {
    sourcesProblem.value = messageOf(error);
  }
}

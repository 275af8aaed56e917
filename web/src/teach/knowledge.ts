// What people have taught the server.
import { signal } from "@preact/signals";
import { request } from "../api/client.ts";
import type { Correction, Example } from "../api/types.ts";
import { messageOf } from "../ui/format.ts";

export const examples = signal<Example[]>([]);
export const suggestions = signal<string[]>([]);
export const corrections = signal<Correction[]>([]);
export const knowledgeProblem = signal("");

async function loadExamples() {
  const reply = await request<{ examples: Example[]; suggestions: string[] }>("GET", "examples");
  examples.value = reply.examples;
  suggestions.value = reply.suggestions;
}

async function loadCorrections() {
  corrections.value = (await request<{ corrections: Correction[] }>("GET", "corrections")).corrections;
}

export async function loadKnowledge(): Promise<void> {
  knowledgeProblem.value = await Promise.all([loadExamples(), loadCorrections()]).then(() => "", messageOf);
}

/** Makes a change, and reads the lists again. */
export async function teach<T>(method: string, path: string, body?: object): Promise<T> {
  const reply = await request<T>(method, path, body);
  await loadKnowledge();
  return reply;
}

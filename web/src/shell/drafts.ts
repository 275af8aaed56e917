// What has been typed and not yet sent. It is stored at each key, so that no reload or sign-in loses it.
import { signal } from "@preact/signals";
import { ownFolder } from "../session/session.ts";
import { loadOwn, saveOwn } from "../storage.ts";

const blank = { question: "", text: "", database: "" };

/** `text` and `database` are the editor's query. */
export const drafts = signal(blank);

export function loadDrafts(): void {
  drafts.value = loadOwn(`${ownFolder.peek()}drafts`) ?? blank;
}

export function draft(change: Partial<typeof blank>): void {
  drafts.value = { ...drafts.value, ...change };
  saveOwn(`${ownFolder.peek()}drafts`, drafts.value);
}

// The signed-in person's conversations. Each is stored under its own key, so that tabs do not overwrite each other's.
import { batch, computed, signal } from "@preact/signals";
import { ownFolder } from "../session/session.ts";
import { load, loadAll, loadOwn, remove, save, saveOwn } from "../storage.ts";
import { toast } from "../ui/Toast.tsx";
import { newId, shelved, type Turn } from "./turn.ts";

export interface Conversation {
  id: string;
  turns: Turn[];
}

const storedCharacters = 24_000;

/** The latest first. */
export const conversations = signal<Conversation[]>([]);
/** It is listed only once it has a turn. */
export const currentId = signal("");
export const turns = computed(
  () => conversations.value.find(({ id }) => id === currentId.value)?.turns ?? [],
);

const keyOf = (id: string) => `${ownFolder.peek()}conversations/${id}`;
export const lastActive = (conversation: Conversation) => conversation.turns.at(-1)?.at ?? 0;

const latestFirst = (all: Conversation[]) => all.toSorted((a, b) => lastActive(b) - lastActive(a));

export function loadConversations(): void {
  batch(() => {
    conversations.value = latestFirst(loadAll<Conversation>(keyOf("")));
    currentId.value = loadOwn<string>(`${ownFolder.peek()}current`) ?? newId();
  });
}

export function setCurrent(id: string): void {
  currentId.value = id;
  saveOwn(`${ownFolder.peek()}current`, id);
}

export function changeTurns(id: string, change: (turns: Turn[]) => Turn[]): void {
  const all = conversations.value;
  const own = all.find((conversation) => conversation.id === id);
  conversations.value = [{ id, turns: change(own?.turns ?? []) }, ...all.filter((other) => other !== own)];
}

/** Where there is no room, the oldest conversations give up their rows, which a query can bring back. */
export function store(id: string): void {
  const write = (conversation: Conversation, characters: number) =>
    save(keyOf(conversation.id), {
      ...conversation,
      turns: conversation.turns.map((t) => shelved(t, characters)),
    });
  const own = conversations.value.find((conversation) => conversation.id === id);
  if (!own) return;
  setCurrent(currentId.value);
  for (const oldest of conversations.value.toReversed()) {
    if (write(own, storedCharacters)) return;
    write(oldest, 0);
  }
  if (!write(own, 0))
    toast("The browser has no room to keep this conversation. Delete some older ones.", true);
}

/**
 * Takes what another tab has done to the conversation under `key`, so that this tab's next turn does not erase it.
 * The others stay as they are, since storage may have had no room for them.
 */
export function adoptStored(key: string): void {
  const id = key.split(keyOf(""))[1];
  if (!id) return;
  const stored = load<Conversation>(keyOf(id))?.turns ?? [];
  const held = conversations.value.find((conversation) => conversation.id === id)?.turns ?? [];
  const isLive = (turn: Turn) => turn.status === "working" || turn.status === "done";
  const merged = [
    ...stored.map((turn) => held.find((t) => t.id === turn.id && isLive(t)) ?? turn),
    ...held.filter((turn) => turn.status === "working" && !stored.some((t) => t.id === turn.id)),
  ];
  const others = conversations.value.filter((conversation) => conversation.id !== id);
  conversations.value = latestFirst(stored.length > 0 ? [{ id, turns: merged }, ...others] : others);
}

export function deleteConversation(id: string): void {
  remove(keyOf(id));
  conversations.value = conversations.value.filter((conversation) => conversation.id !== id);
}

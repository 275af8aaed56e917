// The signed-in person's conversations. Each is stored under its own key, so that tabs do not overwrite each other's.
import { batch, computed, signal } from "@preact/signals";
import { ownFolder } from "../session/session.ts";
import { load, loadAll, remove, save } from "../storage.ts";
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

export function loadConversations(): void {
  batch(() => {
    conversations.value = loadAll<Conversation>(keyOf("")).sort((a, b) => lastActive(b) - lastActive(a));
    currentId.value = load<string>(`${ownFolder.peek()}current`) ?? newId();
  });
}

export function setCurrent(id: string): void {
  currentId.value = id;
  save(`${ownFolder.peek()}current`, id);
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

/** Takes what another tab has added to a conversation, so that this tab's next turn does not erase it. */
export function adoptStored(): void {
  const own = new Map(conversations.value.map((conversation) => [conversation.id, conversation]));
  const merged = loadAll<Conversation>(keyOf("")).map((stored) => {
    const held = own.get(stored.id)?.turns ?? [];
    const isLive = (turn: Turn) => turn.status === "working" || turn.status === "done";
    return {
      ...stored,
      turns: stored.turns.map((turn) => held.find((t) => t.id === turn.id && isLive(t)) ?? turn),
    };
  });
  conversations.value = merged.sort((a, b) => lastActive(b) - lastActive(a));
}

export function deleteConversation(id: string): void {
  remove(keyOf(id));
  conversations.value = conversations.value.filter((conversation) => conversation.id !== id);
}

// Puts a question to the agent, and follows its work. One question is open at a time.
import { signal } from "@preact/signals";
import { send } from "../api/client.ts";
import { readEvents } from "../api/events.ts";
import type { AskEvent } from "../api/types.ts";
import { show } from "../query/workbench.ts";
import { draft, drafts } from "../shell/drafts.ts";
import { messageOf } from "../ui/format.ts";
import { changeTurns, conversations, currentId, store, turns } from "./conversations.ts";
import { advance, ended, historyOf, newTurn, type Turn } from "./turn.ts";

export const asking = signal<AbortController | null>(null);

export async function ask(question: string): Promise<void> {
  if (asking.value) return;
  const control = new AbortController();
  asking.value = control;
  if (drafts.value.question.trim() === question) draft({ question: "" });

  const id = currentId.value;
  const history = historyOf(turns.value);
  let turn = newTurn(question, {});
  const exists = () => conversations.value.some((conversation) => conversation.id === id);
  const update = (next: Turn) => {
    turn = next;
    if (exists()) changeTurns(id, (all) => all.map((old) => (old.id === turn.id ? turn : old)));
    else control.abort();
  };
  changeTurns(id, (all) => [
    ...all.filter((old) => old.status === "done" || old.question !== question),
    turn,
  ]);
  store(id);

  let problem = "The connection broke off before the answer came.";
  try {
    const { body } = await send("POST", "ask/stream", { question, history }, control.signal);
    if (body) for await (const event of readEvents(body)) update(advance(turn, event as AskEvent));
  } catch (error) {
    problem = messageOf(error);
  }
  if (turn.status === "working") {
    update(control.signal.aborted ? ended(turn, "stopped") : ended(turn, "failed", problem));
  }
  asking.value = null;
  store(id);
  if (currentId.value !== id || !exists()) return;
  if (turn.evidence) show(turn);
  if (turn.status === "failed" && !drafts.value.question) draft({ question });
}

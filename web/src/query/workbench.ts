// The query in the editor, and the result below it.
import { batch, computed, signal } from "@preact/signals";
import { request } from "../api/client.ts";
import { changeTurns, currentId, setCurrent, store, turns } from "../chat/conversations.ts";
import { type Evidence, newTurn, shelved, type Turn } from "../chat/turn.ts";
import { preferences } from "../preferences.ts";
import type { Result } from "../result/result.ts";
import { sources } from "../schema/sources.ts";
import { draft } from "../shell/drafts.ts";
import { go } from "../shell/navigation.ts";
import { messageOf } from "../ui/format.ts";
import { isMongo, loosened, placed, type Query, queryBody, sourceOf } from "./query.ts";

/** So that a long session does not hold every large result in memory. */
const lightened = (turn: Turn) => (turn.evidence ? shelved(turn, 2_000_000) : turn);

const chosenId = signal("");

export const shownTurn = computed(
  () => turns.value.find(({ id }) => id === chosenId.value) ?? turns.value.findLast((turn) => turn.evidence),
);
export const running = signal<AbortController | null>(null);
export const runProblem = signal("");

export function show(turn: Turn): void {
  batch(() => {
    chosenId.value = turn.id;
    runProblem.value = "";
    if (turn.evidence) draft(loosened(turn.evidence.query, sources.value ?? []));
  });
}

export function openConversation(id: string): void {
  running.value?.abort();
  runProblem.value = "";
  setCurrent(id);
  if (shownTurn.value) show(shownTurn.value);
  go("chat");
}

/** Null if it failed or was stopped. */
async function execute(query: Query): Promise<Evidence | null> {
  running.value?.abort();
  const control = new AbortController();
  running.value = control;
  runProblem.value = "";
  const started = performance.now();
  try {
    const body = queryBody(query, { max_rows: preferences.value.rowLimit });
    const path = `tools/${isMongo(query) ? "run_mongo" : "run_sql"}?whole=1`;
    const result = await request<Result>("POST", path, body, control.signal);
    return {
      query,
      result,
      source: sourceOf(query, sources.value ?? []),
      elapsedMs: performance.now() - started,
    };
  } catch (error) {
    if (!control.signal.aborted) runProblem.value = messageOf(error);
    return null;
  } finally {
    if (running.value === control) running.value = null;
  }
}

export function edit(query: Query): void {
  draft(loosened(query, sources.value ?? []));
  go("query");
}

/** Puts a ready-made query in the editor, and runs it. */
export function offer(query: Query, question = ""): Promise<void> {
  edit(query);
  return run(query, question);
}

/** Runs a query as a turn of its own. `question` is what it answers, if that is known. */
export async function run({ text, database }: Query, question = ""): Promise<void> {
  const id = currentId.value;
  const evidence = await execute(placed({ text, database }, sources.value ?? []));
  if (!evidence) return;
  const last = turns.value.at(-1);
  const repeated = last?.byHand && last.evidence?.query.text === text ? last : undefined;
  const turn = newTurn(question || (repeated?.question ?? ""), { byHand: true, status: "done", evidence });
  batch(() => {
    changeTurns(id, (all) => [...all.filter((old) => old !== repeated).map(lightened), turn]);
    chosenId.value = turn.id;
  });
  store(id);
}

/** Runs a turn's query again, without the caps that a model's rows have. */
export async function loadWhole(turn: Turn): Promise<void> {
  const id = currentId.value;
  const evidence = turn.evidence && (await execute(turn.evidence.query));
  if (evidence) changeTurns(id, (all) => all.map((old) => (old.id === turn.id ? { ...old, evidence } : old)));
}

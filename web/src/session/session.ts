// Who is signed in.
import { batch, computed, signal } from "@preact/signals";
import { forgetToken, hasToken, keepToken, needsSignIn, request, send } from "../api/client.ts";
import type { Me } from "../api/types.ts";
import { messageOf } from "../ui/format.ts";
import { finishOAuth } from "./oauth.ts";

/** It stays through an expired token, so that the page keeps what was typed. */
export const me = signal<Me | null>(null);
/** Why the page could not sign in by itself. */
export const entryProblem = signal("");
/** The folder of the browser's storage that holds this person's work. */
export const ownFolder = computed(() => me.value && folderOf(me.value));

const folderOf = ({ name, role }: Me) => `people/${JSON.stringify([name, role])}/`;

export const may = (right: keyof Me["rights"]) => me.value?.rights[right] ?? false;

export async function signIn(token?: string): Promise<void> {
  if (token !== undefined) keepToken(token);
  const person = await request<Me>("GET", "me");
  // The server names the operator by their address, which changes as a laptop moves.
  if (!person.role && /^http:[\da-f.:]+$/.test(person.name)) person.name = "operator";
  // Nothing of the last person's may stay in memory.
  if (me.value && ownFolder.value !== folderOf(person)) return location.reload();
  batch(() => {
    me.value = person;
    needsSignIn.value = false;
    entryProblem.value = "";
  });
}

/** Signs in by what the address holds, and else by what this tab has kept. */
export async function enter(): Promise<void> {
  const given = /^#token=(.+)/.exec(location.hash)?.[1];
  const reply = new URLSearchParams(location.search);
  const returning = reply.has("code") || reply.has("error");
  if (given || returning) history.replaceState(null, "", "/");
  try {
    await signIn(returning ? await finishOAuth(reply) : given && decodeURIComponent(given));
  } catch (error) {
    const isFirstVisit = needsSignIn.value && !hasToken() && !returning;
    if (needsSignIn.value) forgetToken();
    entryProblem.value = isFirstVisit ? "" : messageOf(error);
    needsSignIn.value = true;
  }
}

export async function signOut(): Promise<void> {
  // Whatever the server says, this tab forgets the token.
  await send("POST", "logout", {}).catch(() => {});
  forgetToken();
  location.replace("/");
}

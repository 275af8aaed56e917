import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { request } from "../api/client.ts";
import type { SignInMethods } from "../api/types.ts";
import { Brand } from "../shell/Brand.tsx";
import { Callout } from "../ui/Callout.tsx";
import { Form } from "../ui/Form.tsx";
import { beginOAuth } from "./oauth.ts";
import { entryProblem, me, signIn } from "./session.ts";
import "./session.css";

function PasswordForm() {
  async function submit(field: (name: string) => string) {
    const credentials = { username: field("username"), password: field("password") };
    await signIn((await request<{ token: string }>("POST", "login", credentials)).token);
  }
  return (
    <Form action="Sign in" onSubmit={submit}>
      <label>
        Username
        <input name="username" required autocomplete="username" autocapitalize="none" />
      </label>
      <label>
        Password
        <input name="password" type="password" required autocomplete="current-password" />
      </label>
    </Form>
  );
}

function TokenForm() {
  return (
    <Form action="Sign in with token" onSubmit={(field) => signIn(field("token").trim())}>
      <label>
        Access token
        <input name="token" type="password" required autocomplete="off" />
      </label>
      <small class="muted">
        Whoever runs this server can give you one. On your own machine, <code>db-mcp gui</code> signs you in.
      </small>
    </Form>
  );
}

/** Modal, so that it covers a dialog that was open when the token expired, and keeps what that holds. */
export function SignIn() {
  const dialog = useRef<HTMLDialogElement>(null);
  const [methods, setMethods] = useState<SignInMethods | null>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  useEffect(() => {
    request<SignInMethods>("GET", "signin").then(setMethods, () =>
      setMethods({ token: true, password: false, oauth: null }),
    );
  }, []);
  useEffect(() => dialog.current?.querySelector<HTMLElement>("input, button")?.focus(), [methods]);

  const oauth = methods?.oauth;
  return (
    <dialog ref={dialog} class="sign-in" aria-label="Sign in" onClose={() => dialog.current?.showModal()}>
      <div>
        <Brand />
        <h1>Sign in</h1>
        {me.value && <p class="muted">Your session has ended. What you typed is kept.</p>}
        {entryProblem.value && <Callout tone="error">{entryProblem.value}</Callout>}
        {oauth && (
          <Form action="Continue with single sign-on" onSubmit={() => beginOAuth(oauth)}>
            {null}
          </Form>
        )}
        {methods?.password && <PasswordForm />}
        {methods?.token &&
          (oauth || methods.password ? (
            <details>
              <summary>Use an access token</summary>
              <TokenForm />
            </details>
          ) : (
            <TokenForm />
          ))}
      </div>
    </dialog>
  );
}

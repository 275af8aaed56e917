// The authorization code flow with PKCE. The server exchanges the code, since the page may reach no other origin.
import { request } from "../api/client.ts";
import type { OAuthClient } from "../api/types.ts";

const attemptKey = "db-mcp/oauth";
const redirectUri = () => `${location.origin}/`;

function base64Url(bytes: Uint8Array): string {
  return btoa(String.fromCharCode(...bytes))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");
}

const secret = () => base64Url(crypto.getRandomValues(new Uint8Array(32)));

export async function beginOAuth(client: OAuthClient): Promise<void> {
  if (!isSecureContext) throw new Error("Single sign-on needs this page to be served over HTTPS.");
  const attempt = { state: secret(), verifier: secret() };
  sessionStorage.setItem(attemptKey, JSON.stringify(attempt));
  const challenge = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(attempt.verifier));
  const parameters = {
    response_type: "code",
    client_id: client.client_id,
    redirect_uri: redirectUri(),
    scope: client.scope,
    resource: client.resource,
    state: attempt.state,
    code_challenge: base64Url(new Uint8Array(challenge)),
    code_challenge_method: "S256",
  };
  const url = new URL(client.authorization_endpoint);
  for (const [name, value] of Object.entries(parameters)) if (value) url.searchParams.set(name, value);
  location.assign(url);
}

/** Returns the token. */
export async function finishOAuth(reply: URLSearchParams): Promise<string> {
  const attempt = JSON.parse(sessionStorage.getItem(attemptKey) ?? "null");
  sessionStorage.removeItem(attemptKey);
  if (!attempt || attempt.state !== reply.get("state")) {
    throw new Error("That sign-in was not started in this tab. Try again.");
  }
  if (reply.has("error")) {
    throw new Error(`The sign-in was refused: ${reply.get("error_description") ?? reply.get("error")}`);
  }
  const body = { code: reply.get("code"), code_verifier: attempt.verifier, redirect_uri: redirectUri() };
  return (await request<{ token: string }>("POST", "signin/oauth", body)).token;
}

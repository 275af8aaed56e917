import "./styles/base.css";
import { effect, untracked } from "@preact/signals";
import { render } from "preact";
import { needsSignIn } from "./api/client.ts";
import { adoptStored, loadConversations } from "./chat/conversations.ts";
import { preferences } from "./preferences.ts";
import { loadSources } from "./schema/sources.ts";
import { SignIn } from "./session/SignIn.tsx";
import { enter, me, ownFolder } from "./session/session.ts";
import { loadDrafts } from "./shell/drafts.ts";
import { Workspace } from "./shell/Workspace.tsx";
import { loadKnowledge } from "./teach/knowledge.ts";
import { Toast } from "./ui/Toast.tsx";

function Page() {
  return (
    <>
      {me.value && <Workspace />}
      {needsSignIn.value && <SignIn />}
      <Toast />
    </>
  );
}

effect(() => {
  const { theme } = preferences.value;
  const wantsContrast = theme === "system" && matchMedia("(prefers-contrast: more)").matches;
  document.documentElement.dataset.theme = wantsContrast ? "contrast" : theme;
});

effect(() => {
  if (!me.value) return;
  untracked(() => {
    loadSources();
    loadKnowledge();
  });
});

effect(() => {
  if (!ownFolder.value) return;
  untracked(() => {
    loadConversations();
    loadDrafts();
  });
});

addEventListener("hashchange", enter);
addEventListener("storage", ({ key }) => key && adoptStored(key));
render(<Page />, document.body);
enter();

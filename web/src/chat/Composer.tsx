import { me } from "../session/session.ts";
import { draft, drafts } from "../shell/drafts.ts";
import { Button } from "../ui/Button.tsx";
import { ask, asking } from "./ask.ts";
import { turns } from "./conversations.ts";
import { maxQuestionLength } from "./turn.ts";

export function Composer() {
  const { question } = drafts.value;
  const excess = [...question].length - maxQuestionLength;
  const isReady = question.trim() !== "" && excess <= 0;
  const submit = () => isReady && ask(question.trim());
  return (
    <div class="composer">
      <textarea
        aria-label="Question"
        placeholder={turns.value.length > 0 ? "Ask a follow-up…" : "Ask about your data…"}
        rows={2}
        autofocus
        enterkeyhint="send"
        value={question}
        onInput={(event) => draft({ question: event.currentTarget.value })}
        onKeyDown={(event) => {
          if (event.key === "Escape") asking.value?.abort();
          if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
          event.preventDefault();
          submit();
        }}
      />
      <div>
        {excess > 0 ? (
          <span class="badge error" role="alert">
            Too long by {excess.toLocaleString("en")}
          </span>
        ) : (
          <small>{me.value?.model}</small>
        )}
        {asking.value ? (
          <Button primary icon="stop" label="Stop" onClick={() => asking.value?.abort()} />
        ) : (
          <Button primary icon="up" label="Ask" aria-disabled={!isReady} onClick={submit} />
        )}
      </div>
    </div>
  );
}

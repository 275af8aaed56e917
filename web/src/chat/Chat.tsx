import { useLayoutEffect, useRef } from "preact/hooks";
import { openConversation } from "../query/workbench.ts";
import { may } from "../session/session.ts";
import { examples } from "../teach/knowledge.ts";
import { Button } from "../ui/Button.tsx";
import { Popover } from "../ui/Popover.tsx";
import { useSize } from "../ui/useSize.ts";
import { Composer } from "./Composer.tsx";
import { turns } from "./conversations.ts";
import { TurnView } from "./TurnView.tsx";
import { newId } from "./turn.ts";
import { Examples, Welcome } from "./Welcome.tsx";
import "./chat.css";
import "./turn.css";

export function Chat() {
  const thread = useRef<HTMLDivElement>(null);
  const { height } = useSize(thread);
  const last = turns.value.at(-1);
  // It follows the newest turn, unless the reader has scrolled away from that turn's end.
  const leftTurn = useRef<string | undefined>(undefined);
  useLayoutEffect(() => {
    if (height > 0 && (!last || leftTurn.current !== last.id)) thread.current?.scrollTo(0, last ? 1e9 : 0);
  }, [last, height]);

  return (
    <section class="chat" aria-label="Conversation">
      <div class="toolbar">
        <h2>Conversation</h2>
        <span class="spacer" />
        {last && examples.value.length > 0 && (
          <Popover icon="bookmark" name="Examples">
            <Examples />
          </Popover>
        )}
        <Button quiet icon="add" aria-label="New conversation" onClick={() => openConversation(newId())}>
          New
        </Button>
      </div>
      <div
        ref={thread}
        class="thread"
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
          leftTurn.current = scrollHeight - scrollTop - clientHeight > 80 ? last?.id : undefined;
        }}
      >
        {last ? turns.value.map((turn) => <TurnView key={turn.id} turn={turn} />) : <Welcome />}
      </div>
      <p class="unseen" role="status">
        {last?.status === "working" ? "Working on it" : last?.evidence && "The result is ready"}
      </p>
      {may("ask") && <Composer />}
    </section>
  );
}

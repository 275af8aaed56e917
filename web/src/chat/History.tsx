import { openConversation } from "../query/workbench.ts";
import { Button } from "../ui/Button.tsx";
import { moment } from "../ui/format.ts";
import { conversations, currentId, deleteConversation, lastActive } from "./conversations.ts";

export function History() {
  return (
    <div class="sidebar-list">
      {conversations.value.length === 0 && (
        <p class="placeholder">Your conversations are kept here, in this browser.</p>
      )}
      <ul class="history">
        {conversations.value.map((conversation) => {
          const { id, turns } = conversation;
          const title = turns.find((turn) => turn.question)?.question ?? turns[0]?.evidence?.query.text;
          return (
            <li key={id}>
              <button
                type="button"
                aria-current={id === currentId.value}
                onClick={() => openConversation(id)}
              >
                <span>{title}</span>
                <small>{moment(lastActive(conversation))}</small>
              </button>
              <Button
                icon="trash"
                label="Delete this conversation"
                onClick={() => confirm("Delete this conversation?") && deleteConversation(id)}
              />
            </li>
          );
        })}
      </ul>
    </div>
  );
}

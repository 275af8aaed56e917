import { turns } from "../chat/conversations.ts";
import type { Query } from "../query/query.ts";
import { Dialog } from "../ui/Dialog.tsx";
import { Form } from "../ui/Form.tsx";
import { toast } from "../ui/Toast.tsx";
import { teach } from "./knowledge.ts";

export function ExampleDialog({
  question,
  query,
  onClose,
}: {
  question: string;
  query: Query;
  onClose: () => void;
}) {
  async function save(field: (name: string) => string) {
    const example = { question: field("question"), sql: field("sql"), database: query.database || undefined };
    await teach("POST", "examples", example);
    toast("Example saved");
    onClose();
  }
  // A typed query is most often a repair of the last answer.
  const proposed = question || turns.value.findLast((turn) => !turn.byHand)?.question;
  return (
    <Dialog title="Save as example" onClose={onClose}>
      <Form action="Save" onSubmit={save}>
        <p class="muted">The model is shown this query when someone asks a similar question.</p>
        <label>
          Question
          <input name="question" required defaultValue={proposed} />
        </label>
        <label>
          SQL
          <textarea name="sql" class="code" required rows={7} spellcheck={false} defaultValue={query.text} />
        </label>
      </Form>
    </Dialog>
  );
}

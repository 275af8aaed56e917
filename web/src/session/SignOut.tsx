import { useState } from "preact/hooks";
import { conversations } from "../chat/conversations.ts";
import { running } from "../query/workbench.ts";
import { removeAll } from "../storage.ts";
import { Button } from "../ui/Button.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { Form } from "../ui/Form.tsx";
import { me, ownFolder, signOut } from "./session.ts";

/** Only the person knows whether others use this browser, so they are asked before their rows are left in it. */
export function SignOut() {
  const [asking, setAsking] = useState(false);
  function eraseAndLeave() {
    // Or else a question or a query that ended now would store its conversation again.
    running.value?.abort();
    conversations.value = [];
    if (ownFolder.value) removeAll(ownFolder.value);
    return signOut();
  }
  return (
    <>
      <Button
        quiet
        icon="leave"
        onClick={() => (conversations.value.length > 0 ? setAsking(true) : signOut())}
      >
        Sign out
        <small>{[me.value?.name, me.value?.role].filter((part) => part).join(" · ")}</small>
      </Button>
      {asking && (
        <Dialog title="Sign out" onClose={() => setAsking(false)}>
          <Form action="Delete them and sign out" onSubmit={eraseAndLeave}>
            <p>
              Your conversations and their rows are kept in this browser, where whoever uses it can read them.
            </p>
            <Button onClick={signOut}>Keep them and sign out</Button>
          </Form>
        </Dialog>
      )}
    </>
  );
}

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Button } from "./Button.tsx";
import { Callout } from "./Callout.tsx";
import { messageOf } from "./format.ts";

interface Props {
  action: string;
  /** `field` gives what was typed under a name. What it throws is shown, and the fields stay as they are. */
  onSubmit: (field: (name: string) => string) => Promise<void>;
  children: ComponentChildren;
}

export function Form({ action, onSubmit, children }: Props) {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState("");

  async function submit(form: HTMLFormElement) {
    const data = new FormData(form);
    setBusy(true);
    setError("");
    await onSubmit((name) => String(data.get(name) ?? "")).catch((failure) => setError(messageOf(failure)));
    setBusy(false);
  }

  return (
    <form
      class="form"
      onSubmit={(event) => {
        event.preventDefault();
        if (!busy) submit(event.currentTarget);
      }}
    >
      {children}
      {error && <Callout tone="error">{error}</Callout>}
      <Button type="submit" primary aria-disabled={busy}>
        {action}
      </Button>
    </form>
  );
}

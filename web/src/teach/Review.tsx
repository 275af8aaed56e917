// The page on which corrections and saved examples are reviewed.
import { useEffect, useState } from "preact/hooks";
import type { Correction, Example } from "../api/types.ts";
import { offer } from "../query/workbench.ts";
import { may } from "../session/session.ts";
import { go } from "../shell/navigation.ts";
import { Button } from "../ui/Button.tsx";
import { Callout } from "../ui/Callout.tsx";
import { moment } from "../ui/format.ts";
import { toastFailure } from "../ui/Toast.tsx";
import { CorrectionDialog } from "./CorrectionDialog.tsx";
import { corrections, examples, knowledgeProblem, loadKnowledge, teach } from "./knowledge.ts";
import "./review.css";

function RemoveButton({ noun, path }: { noun: string; path: string }) {
  const remove = () =>
    confirm(`Remove this ${noun} for everyone?`) && teach("DELETE", path).catch(toastFailure);
  return <Button icon="trash" label={`Remove the ${noun}`} onClick={remove} />;
}

function CorrectionItem({ correction }: { correction: Correction }) {
  const [editing, setEditing] = useState(false);
  const { id, database, tables, columns, keywords, author, created_at, pending } = correction;
  const path = `corrections/${encodeURIComponent(id)}`;
  const created = Date.parse(created_at);
  return (
    <li class="card">
      <p>{correction.correction}</p>
      <footer>
        {[...tables, ...columns, ...keywords.map((word) => `“${word}”`)].map((name) => (
          <span key={name} class="badge">
            {name}
          </span>
        ))}
        <small class="muted spacer">
          {[database, author, created && moment(created)].filter((part) => part).join(" · ")}
        </small>
        {may("review") && (
          <>
            {pending && (
              <Button
                primary
                icon="check"
                onClick={() => teach("POST", `${path}/approve`, {}).catch(toastFailure)}
              >
                Approve
              </Button>
            )}
            <Button icon="edit" label="Edit the correction" onClick={() => setEditing(true)} />
            <RemoveButton noun="correction" path={path} />
          </>
        )}
      </footer>
      {editing && <CorrectionDialog editing={correction} onClose={() => setEditing(false)} />}
    </li>
  );
}

function ExampleItem({ example: { id, question, sql, database } }: { example: Example }) {
  return (
    <li class="card">
      <p>{question}</p>
      <pre class="muted">{sql}</pre>
      <footer>
        <small class="muted spacer">{database}</small>
        <Button
          icon="play"
          label="Run the example"
          onClick={() => offer({ text: sql, database }, question)}
        />
        {may("review") && <RemoveButton noun="example" path={`examples/${encodeURIComponent(id ?? "")}`} />}
      </footer>
    </li>
  );
}

export function Review() {
  const [adding, setAdding] = useState(false);
  useEffect(() => void loadKnowledge(), []);
  const listOf = (pending: boolean) =>
    corrections.value
      .filter((c) => c.pending === pending)
      .map((c) => <CorrectionItem key={c.id} correction={c} />);
  const saved = examples.value
    .filter(({ id }) => id)
    .map((one) => <ExampleItem key={one.id} example={one} />);
  const groups = [
    { title: "Waiting for review", items: listOf(true), none: "Nothing is waiting." },
    { title: "In use", items: listOf(false), none: "No corrections yet." },
    {
      title: "Saved examples",
      items: saved,
      none: "Choose “Save as example” under an answer that is right.",
    },
  ];
  return (
    <section class="review" aria-label="Corrections">
      <header>
        <h2>Corrections</h2>
        {may("correct") && (
          <Button icon="add" onClick={() => setAdding(true)}>
            Add a correction
          </Button>
        )}
        <Button icon="close" label="Back to the conversation" onClick={() => go("chat")} />
      </header>
      <p class="muted">
        Facts that the schema does not show. One that is waiting reaches only its author, until it is
        approved.
      </p>
      {knowledgeProblem.value && <Callout tone="error">{knowledgeProblem.value}</Callout>}
      {groups.map(({ title, items, none }) => (
        <div key={title}>
          <h3>{title}</h3>
          {items.length > 0 ? <ul>{items}</ul> : <p class="muted">{none}</p>}
        </div>
      ))}
      {adding && <CorrectionDialog onClose={() => setAdding(false)} />}
    </section>
  );
}

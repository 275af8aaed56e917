// What the server says about a result besides its rows.
import { Callout } from "../ui/Callout.tsx";
import type { Result } from "./result.ts";

export function Warnings({ result }: { result: Result }) {
  return (
    <>
      {result.warnings?.map(({ message }) => (
        <Callout key={message} tone="warning" title="This may be wrong.">
          {message}
        </Callout>
      ))}
    </>
  );
}

export function Advice({ result }: { result: Result }) {
  const notes = result.notes ?? [];
  if (!result.warnings?.length && notes.length === 0) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
    <section class="advice" aria-label="Warnings and notes" tabIndex={0}>
      <Warnings result={result} />
      {notes.length > 0 && (
        <details class="notes">
          <summary>
            <b>{notes.length === 1 ? "1 note" : `${notes.length} notes`}</b>
            <span>{notes[0]}</span>
          </summary>
          <ul>
            {notes.map((note) => (
              <li key={note}>{note}</li>
            ))}
          </ul>
        </details>
      )}
    </section>
  );
}

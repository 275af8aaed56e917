// One passing message at a time.
import { signal } from "@preact/signals";
import { messageOf } from "./format.ts";

const shown = signal<{ text: string; failed: boolean } | null>(null);
let timer = 0;

export function toast(text: string, failed = false): void {
  shown.value = { text, failed };
  clearTimeout(timer);
  timer = window.setTimeout(
    () => {
      shown.value = null;
    },
    failed ? 12_000 : 2_000 + 40 * text.length,
  );
}

export function toastFailure(error: unknown): void {
  toast(messageOf(error), true);
}

export function Toast() {
  return (
    <div class="toast" role="status">
      {shown.value && <p class={shown.value.failed ? "failed" : ""}>{shown.value.text}</p>}
    </div>
  );
}

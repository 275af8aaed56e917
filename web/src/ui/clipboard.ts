import { toast } from "./Toast.tsx";

/** By the copy command, which unlike `navigator.clipboard` also works over plain HTTP and in a host's frame. */
export function copyText(text: string, done: string): void {
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  // WebKit runs the command with nothing selected only if `beforecopy` is cancelled.
  document.addEventListener("beforecopy", (event) => event.preventDefault(), options);
  document.addEventListener(
    "copy",
    (event) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
      event.stopPropagation();
    },
    options,
  );
  const copied = document.execCommand("copy");
  listening.abort();
  toast(copied ? done : "The browser did not allow copying.", !copied);
}

export async function copyImage(png: Promise<Blob>): Promise<void> {
  try {
    await navigator.clipboard.write([new ClipboardItem({ "image/png": png })]);
    toast("Chart copied");
  } catch {
    toast("The browser did not allow copying a picture here. Save it instead.", true);
  }
}

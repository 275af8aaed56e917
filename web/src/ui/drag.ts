/** Follows a pointer from its press to its release, wherever it goes. */
export function drag(press: PointerEvent, onMove: (event: PointerEvent) => void): void {
  const handle = press.currentTarget as HTMLElement;
  press.preventDefault();
  handle.setPointerCapture(press.pointerId);
  handle.addEventListener("pointermove", onMove);
  handle.addEventListener("lostpointercapture", () => handle.removeEventListener("pointermove", onMove), {
    once: true,
  });
}

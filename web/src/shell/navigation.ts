import { signal } from "@preact/signals";

/** A wide window shows "chat" and "query" side by side. */
export type Screen = "chat" | "query" | "corrections";

export const screen = signal<Screen>("chat");
/** The sidebar, where the window is too narrow to keep it in view. */
export const drawerOpen = signal(false);

export function go(to: Screen): void {
  screen.value = to;
  drawerOpen.value = false;
}

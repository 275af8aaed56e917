import { signal } from "@preact/signals";
import type { PaletteName } from "./chart/palettes.ts";
import { load, save } from "./storage.ts";

export const themes = { system: "System", light: "Light", dark: "Dark", contrast: "High contrast" };
export const legendPlaces = { top: "Top", bottom: "Bottom", left: "Left", right: "Right", none: "Hidden" };

const defaults = {
  theme: "system" as keyof typeof themes,
  palette: "harbour" as PaletteName,
  legend: "top" as keyof typeof legendPlaces,
  view: "both" as "table" | "chart" | "both",
  rowLimit: 100_000,
  /** The share of each split that its first pane takes, in percent. */
  panes: { sidebar: 19, chat: 38, editor: 23, chart: 58 },
};

export type Preferences = typeof defaults;

export const preferences = signal({ ...defaults, ...load<Preferences>("preferences") });

export function prefer(change: Partial<Preferences>): void {
  preferences.value = { ...preferences.value, ...change };
  save("preferences", preferences.value);
}

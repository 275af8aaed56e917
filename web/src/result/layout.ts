// The table's geometry, in pixels.
import { type Column, cellText, type Row } from "./result.ts";

export const rowHeight = 28;
export const headerHeight = 44;
const characterWidth = 8.4;
const sampledRows = 200;

function sample(rows: Row[], column: Column): string[] {
  const picked = [...rows.slice(0, sampledRows), ...rows.slice(-sampledRows)];
  return picked.map((row) => cellText(row[column.index]));
}

const fractionLength = (text: string) => /\.\d+$/.exec(text)?.[0].length ?? 0;

/** How many characters to keep after a number's units, so that the points line up. */
export function fractionRoom(rows: Row[], column: Column): number {
  const room = column.kind === "number" ? Math.max(0, ...sample(rows, column).map(fractionLength)) : 0;
  return room <= 7 ? room : 0;
}

/** The blank after a number, in digits. A point is half as wide as one. */
export function fractionGap(text: string, room: number): number {
  const length = fractionLength(text);
  return Math.max(0, room - (length || 0.5));
}

export function naturalWidth(rows: Row[], column: Column): number {
  const room = fractionRoom(rows, column);
  const lengths = sample(rows, column).map((text) => text.length + fractionGap(text, room));
  const characters = Math.max(column.name.length + 2, Math.min(column.dtype.length, 12), ...lengths);
  return Math.round(Math.min(Math.max(characters * characterWidth + 26, 84), 380));
}

export function gutterWidth(rowCount: number): number {
  return Math.round(String(rowCount).length * characterWidth + 22);
}

/** The rows to draw, `[first, end)`. They change in steps, so that most frames of a scroll draw nothing. */
export function rowsInView(scrollTop: number, height: number, count: number): [number, number] {
  const step = 8;
  const top = Math.floor(scrollTop / rowHeight / step) * step;
  return [Math.max(0, top - step), Math.min(count, top + Math.ceil(height / rowHeight) + 2 * step)];
}

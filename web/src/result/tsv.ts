// Rows as text that a spreadsheet pastes cell for cell, and never runs.
import { type Cell, cellText, type Row } from "./result.ts";

const formula = /^\s*[=+\-@＝＋－＠]|^[\t\r]/;
const negativeNumber = /^-\d+(\.\d+)?$/;

function field(cell: Cell): string {
  if (cell === null) return "";
  let text = cellText(cell);
  if (typeof cell === "string" && formula.test(text) && !negativeNumber.test(text)) text = `'${text}`;
  return /["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function toTsv(rows: Row[]): string {
  return rows.map((row) => row.map(field).join("\t")).join("\n");
}

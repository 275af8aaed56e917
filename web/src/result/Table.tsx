// A grid that draws only the cells in view. It is one tab stop; `aria-activedescendant` names the current cell.
// biome-ignore-all lint/a11y: its rules assume table elements, and focus and key handlers on every cell.
import { useId, useMemo, useRef, useState } from "preact/hooks";
import { copyText } from "../ui/clipboard.ts";
import { Dialog } from "../ui/Dialog.tsx";
import { drag } from "../ui/drag.ts";
import { Icon } from "../ui/Icon.tsx";
import { useSize } from "../ui/useSize.ts";
import * as layout from "./layout.ts";
import { type Cell, type Column, cellText, type Row } from "./result.ts";
import { bounds, moved, type Place, type Selection, selectedCells } from "./selection.ts";
import { nextSort, type Sort } from "./sort.ts";
import { toTsv } from "./tsv.ts";
import "./table.css";

const { rowHeight, headerHeight } = layout;

interface Props {
  columns: Column[];
  rows: Row[];
  sort: Sort | null;
  onSort: (sort: Sort | null) => void;
}

function placeOf(target: EventTarget | null): Place | null {
  const cell = target instanceof Element ? target.closest<HTMLElement>("[data-column]") : null;
  return cell && { row: Number(cell.dataset.row), column: Number(cell.dataset.column) };
}

function CellDialog({ name, cell, onClose }: { name: string; cell: Cell; onClose: () => void }) {
  const text = cell !== null && typeof cell === "object" ? JSON.stringify(cell, null, 2) : cellText(cell);
  return (
    <Dialog title={name} onClose={onClose}>
      <textarea class="code" aria-label="Full value" readOnly rows={10} value={text} />
    </Dialog>
  );
}

export function Table({ columns, rows, sort, onSort }: Props) {
  const id = useId();
  const grid = useRef<HTMLDivElement>(null);
  const size = useSize(grid);
  const [scroll, setScroll] = useState({ top: 0, left: 0 });
  const [widths, setWidths] = useState(() => columns.map((column) => layout.naturalWidth(rows, column)));
  const [rooms] = useState(() => columns.map((column) => layout.fractionRoom(rows, column)));
  const [selection, setSelection] = useState<Selection | null>(null);
  const [opened, setOpened] = useState<Place | null>(null);

  const gutter = layout.gutterWidth(rows.length);
  const edges = useMemo(() => {
    let edge = gutter;
    return [gutter, ...widths.map((width) => (edge += width))];
  }, [gutter, widths]);
  const edge = (column: number) => edges[column] ?? 0;
  const [first, end] = layout.rowsInView(scroll.top, size.height, rows.length);
  const shown = columns.filter(
    ({ index }) => edge(index + 1) > scroll.left - 400 && edge(index) < scroll.left + size.width + 400,
  );
  const box = selection && bounds(selection);
  const last = { row: rows.length - 1, column: columns.length - 1 };
  const focus = selection?.focus ?? { row: -1, column: 0 };

  function select(place: Place, extend: boolean) {
    setSelection((old) => ({ anchor: extend && old ? old.anchor : place, focus: place }));
  }

  function reveal({ row, column }: Place) {
    const element = grid.current;
    if (!element) return;
    const within = (at: number, low: number, high: number) => Math.min(Math.max(at, low), high);
    const bottom = (row + 1) * rowHeight + headerHeight - element.clientHeight;
    element.scrollTo(
      within(element.scrollLeft, edge(column + 1) - element.clientWidth, edge(column) - gutter),
      within(element.scrollTop, bottom, row * rowHeight),
    );
  }

  function activate(place: Place) {
    const column = columns[place.column];
    if (place.row >= 0) setOpened(place);
    else if (column) onSort(nextSort(sort, column));
  }

  function onKeyDown(event: KeyboardEvent) {
    const command = event.ctrlKey || event.metaKey;
    const page = Math.max(1, Math.floor((size.height - headerHeight) / rowHeight));
    const target = moved(focus, event.key, command, last, page);
    if (target) {
      select(target, event.shiftKey);
      reveal(target);
    } else if (command && event.key === "a") {
      setSelection({ anchor: last, focus: { row: -1, column: 0 } });
    } else if (command && event.key === "c" && selection) {
      const header = columns.map((column) => column.name);
      copyText(toTsv(selectedCells(selection, header, rows)), "Selection copied");
    } else if (event.key === "Enter" || event.key === " ") {
      activate(focus);
    } else {
      return;
    }
    event.preventDefault();
  }

  function onMouse(event: MouseEvent) {
    const place = placeOf(event.target);
    const dragging = event.type === "mouseover";
    if (place && event.buttons === 1 && !(dragging && (place.row < 0 || focus.row < 0))) {
      select(place, dragging || event.shiftKey);
    }
  }

  function resize(event: PointerEvent, column: number) {
    const offset = (widths[column] ?? 0) - event.clientX;
    drag(event, ({ clientX }) => setWidths((old) => old.with(column, Math.max(48, offset + clientX))));
  }

  function cellProps(row: number, { index, kind }: Column, style = "") {
    const selected = !!box && row >= box.top && row <= box.bottom && index >= box.left && index <= box.right;
    const current = row === focus.row && index === focus.column;
    return {
      id: current ? id : undefined,
      class: `cell ${kind}${current ? " current" : ""}`,
      style: `left:${edge(index)}px;width:${widths[index]}px;${style}`,
      "aria-colindex": index + 1,
      "aria-selected": selected,
      "data-row": row,
      "data-column": index,
    };
  }

  function headerCell(column: Column) {
    const sorted = sort?.column.index === column.index ? sort : null;
    return (
      <div
        key={column.index}
        role="columnheader"
        aria-sort={sorted ? (sorted.descending ? "descending" : "ascending") : undefined}
        title={`${column.name}\n${column.dtype}`}
        onClick={() => onSort(nextSort(sort, column))}
        {...cellProps(-1, column)}
      >
        <b>
          <span>{column.name}</span>
          {sorted && <Icon name={sorted.descending ? "down" : "up"} />}
        </b>
        <small>{column.dtype.toLowerCase()}</small>
        <i
          onPointerDown={(event) => resize(event, column.index)}
          onClick={(event) => event.stopPropagation()}
        />
      </div>
    );
  }

  function bodyCell(row: Row, at: number, column: Column) {
    const value = row[column.index];
    const text = cellText(value);
    const gap = layout.fractionGap(text, rooms[column.index] ?? 0);
    return (
      <div
        key={column.index}
        role="gridcell"
        title={text}
        onDblClick={() => setOpened({ row: at, column: column.index })}
        {...cellProps(at, column, gap ? `--gap:${gap}ch` : "")}
      >
        {value === null ? <em>NULL</em> : text.slice(0, 1000)}
      </div>
    );
  }

  const focusDrawn =
    (focus.row < 0 || (focus.row >= first && focus.row < end)) && shown.some((c) => c.index === focus.column);
  const width = `${edge(columns.length)}px`;
  return (
    <>
      <div
        ref={grid}
        class="grid"
        role="grid"
        tabIndex={0}
        aria-label="Rows"
        aria-rowcount={rows.length + 1}
        aria-colcount={columns.length}
        aria-multiselectable
        aria-activedescendant={focusDrawn ? id : undefined}
        style={{ "--gutter": `${gutter}px`, "--row": `${rowHeight}px`, "--header": `${headerHeight}px` }}
        onScroll={({ currentTarget }) =>
          setScroll({ top: currentTarget.scrollTop, left: currentTarget.scrollLeft })
        }
        onKeyDown={onKeyDown}
        onMouseDown={onMouse}
        onMouseOver={onMouse}
      >
        <div role="row" class="row head" aria-rowindex={1} style={{ width }}>
          {shown.map(headerCell)}
        </div>
        <div role="rowgroup" class="rows" style={{ width, height: `${rows.length * rowHeight}px` }}>
          {rows.slice(first, end).map((row, offset) => {
            const at = first + offset;
            // By this key, a row that leaves the view hands its elements to one that enters.
            return (
              <div
                key={at % (end - first)}
                role="row"
                class="row"
                aria-rowindex={at + 2}
                data-number={at + 1}
                style={`top:${at * rowHeight}px`}
              >
                {shown.map((column) => bodyCell(row, at, column))}
              </div>
            );
          })}
        </div>
      </div>
      {opened && (
        <CellDialog
          name={columns[opened.column]?.name ?? ""}
          cell={rows[opened.row]?.[opened.column] ?? null}
          onClose={() => setOpened(null)}
        />
      )}
    </>
  );
}

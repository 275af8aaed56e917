const paths = {
  add: "M8 3v10M3 8h10",
  book: "M8 4C6.5 3 4.5 2.8 2 3v9.5c2.5-.2 4.5 0 6 1 1.5-1 3.5-1.2 6-1V3c-2.5-.2-4.5 0-6 1zm0 0v9.5",
  bookmark: "M4 2.5h8v11l-4-3-4 3z",
  check: "m3 8.5 3.2 3L13 4.5",
  close: "m4 4 8 8m0-8-8 8",
  copy: "M5.5 5.5h8v8h-8zm5-3h-8v8",
  database: "M13 4c0 2.7-10 2.7-10 0s10-2.7 10 0v8c0 2.7-10 2.7-10 0V4m0 4c0 2.7 10 2.7 10 0",
  down: "M8 3v10M4 9l4 4 4-4",
  download: "M8 2.5v8m-3.5-3L8 11l3.5-3.5M3 13.5h10",
  edit: "m2.5 13.5.7-3.2L11 2.5 13.5 5l-7.8 7.8zM9.5 4 12 6.5",
  error: "M14 8A6 6 0 1 1 2 8a6 6 0 0 1 12 0zM8 5v3.5M8 11v.01",
  key: "M8 10.5a3 3 0 1 1-6 0 3 3 0 0 1 6 0zm-.8-2.2L13 2.5m-2 2 2 2",
  leave: "M6.5 2.5H3v11h3.5M7 8h7m-3-3 3 3-3 3",
  menu: "M2.5 4h11m-11 4h11m-11 4h11",
  play: "M4.5 3v10L13 8z",
  refresh: "M13.5 8A5.5 5.5 0 1 1 12 4.2l1.3 1.3m0-3v3h-3",
  shield: "M8 1.8 3 3.6V8c0 3 2 5 5 6.2 3-1.2 5-3.2 5-6.2V3.6zM6 8h4",
  sliders:
    "M2.5 5H9m3 0h1.5m-11 6H4m3 0h6.5M12 5a1.5 1.5 0 1 1-3 0 1.5 1.5 0 0 1 3 0zm-5 6a1.5 1.5 0 1 1-3 0 1.5 1.5 0 0 1 3 0z",
  stop: "M4 4h8v8H4z",
  table: "M2.5 3h11v10h-11zm0 3.5h11M6.5 3v10",
  theme: "M14 8A6 6 0 1 1 2 8a6 6 0 0 1 12 0zM8 2v12m0-9h5M8 8h6m-6 3h5",
  trash: "M3 4.5h10m-7 0v-2h4v2m-6 0 .5 9h7l.5-9",
  up: "M8 13V3M4 7l4-4 4 4",
  upload: "M8 11V3M4.5 6 8 2.5 11.5 6M3 13.5h10",
  warning: "M8 2.2 1.7 13.3h12.6zM8 6.5v3m0 1.9v.01",
};

export type IconName = keyof typeof paths;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  );
}

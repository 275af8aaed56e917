interface Props<T> {
  label: string;
  /** Leaves the label to screen readers. */
  bare?: boolean;
  options: [value: T, caption: string][];
  value: T;
  onChange: (value: T) => void;
}

export function optionsOf<T extends string>(captions: Record<T, string>): [T, string][] {
  return Object.entries(captions) as [T, string][];
}

export function Select<T>({ label, bare, options, value, onChange }: Props<T>) {
  return (
    <label class="select">
      {!bare && <span>{label}</span>}
      <select
        aria-label={label}
        value={String(value)}
        onChange={({ currentTarget }) => {
          const chosen = options[currentTarget.selectedIndex];
          if (chosen) onChange(chosen[0]);
        }}
      >
        {options.map(([key, caption]) => (
          <option key={String(key)} value={String(key)}>
            {caption}
          </option>
        ))}
      </select>
    </label>
  );
}

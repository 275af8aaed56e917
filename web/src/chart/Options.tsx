import { legendPlaces, prefer, preferences } from "../preferences.ts";
import type { Column } from "../result/result.ts";
import { Popover } from "../ui/Popover.tsx";
import { optionsOf, Select } from "../ui/Select.tsx";
import type { Spec } from "./infer.ts";
import { PaletteSelect } from "./PaletteSelect.tsx";

interface Props {
  columns: Column[];
  spec: Spec;
  onChange: (spec: Spec) => void;
}

export function Options({ columns, spec, onChange }: Props) {
  const change = (part: Partial<Spec>) => onChange({ ...spec, ...part });
  const named = columns.map(({ index, label }): [number, string] => [index, label]);
  const none: [number, string] = [-1, "None"];
  const eachValue = -2;

  function toggle(column: Column) {
    const values = columns.filter((other) => spec.values.includes(other) !== (other === column));
    change({ values, facet: spec.facet === "values" && values.length < 2 ? null : spec.facet });
  }

  return (
    <Popover icon="sliders" name="Options">
      <Select
        label="X axis"
        options={[none, ...named]}
        value={spec.x?.index ?? -1}
        onChange={(index) => change({ x: columns[index] ?? null })}
      />
      <fieldset class="checks">
        <legend>Values</legend>
        <div>
          {columns
            .filter((column) => column.kind === "number")
            .map((column) => (
              <label key={column.index}>
                <input
                  type="checkbox"
                  checked={spec.values.includes(column)}
                  onChange={() => toggle(column)}
                />
                {column.label}
              </label>
            ))}
        </div>
      </fieldset>
      <Select
        label="Split by"
        options={[none, ...named]}
        value={spec.split?.index ?? -1}
        onChange={(index) => change({ split: columns[index] ?? null })}
      />
      <Select
        label="Facets"
        options={[none, [eachValue, "One for each value column"], ...named]}
        value={spec.facet === "values" ? eachValue : (spec.facet?.index ?? -1)}
        onChange={(index) => change({ facet: index === eachValue ? "values" : (columns[index] ?? null) })}
      />
      <Select
        label="Scale"
        options={optionsOf({ linear: "Linear", log: "Log" })}
        value={spec.log ? "log" : "linear"}
        onChange={(scale) => change({ log: scale === "log" })}
      />
      <Select
        label="Legend"
        options={optionsOf(legendPlaces)}
        value={preferences.value.legend}
        onChange={(legend) => prefer({ legend })}
      />
      <PaletteSelect />
    </Popover>
  );
}

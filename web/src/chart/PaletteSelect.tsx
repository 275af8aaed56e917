import { prefer, preferences } from "../preferences.ts";
import { Select } from "../ui/Select.tsx";
import { type PaletteName, palettes } from "./palettes.ts";

export function PaletteSelect() {
  return (
    <Select
      label="Palette"
      options={Object.entries(palettes).map(([key, { name }]) => [key as PaletteName, name])}
      value={preferences.value.palette}
      onChange={(palette) => prefer({ palette })}
    />
  );
}

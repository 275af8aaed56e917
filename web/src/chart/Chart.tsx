import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { preferences } from "../preferences.ts";
import type { Column, Row } from "../result/result.ts";
import { Button } from "../ui/Button.tsx";
import { copyImage } from "../ui/clipboard.ts";
import { counted } from "../ui/format.ts";
import { optionsOf, Select } from "../ui/Select.tsx";
import { toastFailure } from "../ui/Toast.tsx";
import { useSize } from "../ui/useSize.ts";
import { drawPanel, leastHeight, legendOf } from "./draw.ts";
import { chartTypes, type Spec } from "./infer.ts";
import { Options } from "./Options.tsx";
import type { PaletteName } from "./palettes.ts";
import { arrange, type Figure, isDistribution, type Panel } from "./panels.ts";
import { toPng } from "./png.ts";
import "./chart.css";

interface Props {
  columns: Column[];
  rows: Row[];
  truncated: boolean;
  spec: Spec;
  onChange: (spec: Spec) => void;
  onSave?: (png: Blob) => void;
}

function PanelView(props: { spec: Spec; figure: Figure; panel: Panel; palette: PaletteName }) {
  const { spec, figure, panel, palette } = props;
  const measured =
    spec.facet !== "values" && spec.values.length === 1 ? spec.values.map(({ label }) => label) : [];
  const canvas = useRef<HTMLDivElement>(null);
  const size = useSize(canvas);
  useLayoutEffect(() => {
    if (size.width > 0) canvas.current?.replaceChildren(drawPanel(spec, figure, panel, palette, size));
  }, [spec, figure, panel, palette, size]);
  return (
    <div class="panel">
      {spec.facet && <b class="caption">{[panel.title, ...measured].join(" · ")}</b>}
      <div ref={canvas} class="canvas" style={{ minHeight: `${leastHeight(spec, figure)}px` }} />
    </div>
  );
}

function description({ type, values, x, split }: Spec): string {
  const by = [isDistribution(type) ? null : x, split].flatMap((column) => column?.label ?? []).join(" and ");
  return `${chartTypes[type]} chart of ${values.map(({ label }) => label).join(", ")}${by && ` by ${by}`}`;
}

export function Chart({ columns, rows, truncated, spec, onChange, onSave }: Props) {
  const { palette, legend: legendPlace } = preferences.value;
  const figure = useMemo(() => arrange(spec, rows), [spec, rows]);
  const legend = useMemo(() => legendOf(spec, figure, palette), [spec, figure, palette]);
  const element = useRef<HTMLDivElement>(null);
  const picture = () => toPng(element.current as HTMLElement);
  // Inside the figure, so that a picture of it says so too.
  const partial = truncated ? [`Only the first ${counted(rows.length, "row")} of a truncated result.`] : [];
  const isEmpty = !figure.panels.some(({ points }) => points.some(({ y }) => Number.isFinite(y)));

  return (
    <div class="chart">
      <div class="toolbar">
        <Select
          label="Chart type"
          bare
          options={optionsOf(chartTypes)}
          value={spec.type}
          onChange={(type) => onChange({ ...spec, type })}
        />
        <Options columns={columns} spec={spec} onChange={onChange} />
        <span class="spacer" />
        <Button
          icon="copy"
          label="Copy chart as PNG"
          disabled={isEmpty}
          onClick={() => copyImage(picture())}
        />
        {onSave && (
          <Button
            icon="download"
            label="Save chart as PNG"
            disabled={isEmpty}
            onClick={() => picture().then(onSave).catch(toastFailure)}
          />
        )}
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it. */}
      <section class="chart-scroll" aria-label="Chart" tabIndex={0}>
        <div ref={element} class="figure">
          {isEmpty ? (
            <p class="placeholder">There are no values to draw.</p>
          ) : (
            <div class={`plots legend-${legendPlace}`}>
              {legend.length > 0 && legendPlace !== "none" && (
                <ul class="legend" aria-label="Legend">
                  {legend.map(({ label, colour }) => (
                    <li key={label}>
                      <i class="swatch" style={{ backgroundColor: colour }} />
                      <span class="caption">{label}</span>
                    </li>
                  ))}
                </ul>
              )}
              <div class="panels" role="img" aria-label={description(spec)}>
                {figure.panels.map((panel) => (
                  <PanelView key={panel.title} spec={spec} figure={figure} panel={panel} palette={palette} />
                ))}
              </div>
            </div>
          )}
          {[...partial, ...figure.notes].map((note) => (
            <small key={note} class="caption">
              {note}
            </small>
          ))}
        </div>
      </section>
    </div>
  );
}

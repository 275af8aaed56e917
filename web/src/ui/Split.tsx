// Two panes, and between them a divider that is moved by pointer or arrow keys.
import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { type Preferences, prefer, preferences } from "../preferences.ts";
import { drag } from "./drag.ts";

interface Props {
  pane: keyof Preferences["panes"];
  stacked?: boolean;
  first: ComponentChildren;
  second: ComponentChildren;
}

const least = 10;
const most = 85;
const keySteps: Record<string, number> = { ArrowLeft: -2, ArrowUp: -2, ArrowRight: 2, ArrowDown: 2 };

export function Split({ pane, stacked, first, second }: Props) {
  const whole = useRef<HTMLDivElement>(null);
  const share = preferences.value.panes[pane];
  const setShare = (percent: number) =>
    prefer({ panes: { ...preferences.value.panes, [pane]: Math.min(Math.max(percent, least), most) } });

  function follow({ clientX, clientY }: PointerEvent) {
    const box = whole.current?.getBoundingClientRect();
    if (box) setShare(100 * (stacked ? (clientY - box.top) / box.height : (clientX - box.left) / box.width));
  }

  return (
    <div ref={whole} class={`split split-${pane} ${stacked ? "stacked" : ""}`}>
      <div class="first" style={{ flexBasis: `${share}%` }}>
        {first}
      </div>
      <hr
        tabIndex={0}
        aria-label={`Resize the ${pane}`}
        aria-orientation={stacked ? "horizontal" : "vertical"}
        aria-valuenow={Math.round(share)}
        aria-valuemin={least}
        aria-valuemax={most}
        onPointerDown={(event) => drag(event, follow)}
        onKeyDown={({ key }) => key in keySteps && setShare(share + (keySteps[key] ?? 0))}
      />
      <div class="second">{second}</div>
    </div>
  );
}

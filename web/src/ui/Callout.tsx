import type { ComponentChildren } from "preact";
import { Icon } from "./Icon.tsx";

interface Props {
  tone: "warning" | "error";
  title?: string;
  children: ComponentChildren;
}

export function Callout({ tone, title, children }: Props) {
  return (
    <div class={`callout ${tone}`} role={tone === "error" ? "alert" : undefined}>
      <Icon name={tone} />
      <div>
        {title && <b>{title} </b>}
        {children}
      </div>
    </div>
  );
}

import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import { Button } from "./Button.tsx";
import type { IconName } from "./Icon.tsx";

export function Popover({
  icon,
  name,
  children,
}: {
  icon: IconName;
  name: string;
  children: ComponentChildren;
}) {
  const id = useId();
  return (
    <>
      <Button icon={icon} quiet popoverTarget={id}>
        {name}
      </Button>
      <section id={id} popover="auto" class="popover" aria-label={name}>
        {children}
      </section>
    </>
  );
}

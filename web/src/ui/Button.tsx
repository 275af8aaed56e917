import type { ButtonHTMLAttributes } from "preact";
import { Icon, type IconName } from "./Icon.tsx";

type Props = ButtonHTMLAttributes<HTMLButtonElement> & {
  icon?: IconName;
  /** The name of a button that shows only its icon. */
  label?: string;
  primary?: boolean;
  quiet?: boolean;
};

export function Button({ icon, label, primary, quiet, children, ...rest }: Props) {
  const look = primary ? "primary" : quiet || label ? "quiet" : "";
  return (
    <button
      type="button"
      class={`button ${look} ${label ? "square" : ""}`}
      aria-label={label}
      title={label}
      {...rest}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

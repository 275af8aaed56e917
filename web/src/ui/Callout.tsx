import { Icon } from "./Icon.tsx";

/** A message of the server's, which puts code between backticks. */
export function Message({ text }: { text: string }) {
  return <>{text.split(/`([^`\n]+)`/).map((part, i) => (i % 2 ? <code key={i}>{part}</code> : part))}</>;
}

export function Callout({
  tone,
  title,
  children,
}: {
  tone: "warning" | "error";
  title?: string;
  children: string;
}) {
  return (
    <div class={`callout ${tone}`} role={tone === "error" ? "alert" : undefined}>
      <Icon name={tone} />
      <div>
        {title && <b>{title} </b>}
        <Message text={children} />
      </div>
    </div>
  );
}

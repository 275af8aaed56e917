import { signal } from "@preact/signals";
import type { FunctionComponent } from "preact";
import { useLayoutEffect } from "preact/hooks";

/** A component whose code is awaited when it is first shown. */
export function lazy<Props extends object>(load: () => Promise<FunctionComponent<Props>>) {
  const loaded = signal<FunctionComponent<Props> | null>(null);
  const Missing = () => <p class="placeholder">This part could not be loaded. Reload the page.</p>;
  return (props: Props) => {
    useLayoutEffect(() => {
      load()
        .catch(() => Missing)
        .then((component) => {
          loaded.value = component;
        });
    }, []);
    const Loaded = loaded.value;
    return Loaded ? <Loaded {...props} /> : <div class="placeholder" />;
  };
}

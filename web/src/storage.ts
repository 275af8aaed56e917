// Values kept in the browser, each with the version of its format. A sandboxed frame has no storage at all.

const version = 1;
const prefix = "db-mcp/";

type Shelf = "localStorage" | "sessionStorage";

export function load<T>(key: string, shelf: Shelf = "localStorage"): T | undefined {
  try {
    const stored = JSON.parse(window[shelf].getItem(prefix + key) ?? "null");
    return stored?.version === version ? stored.value : undefined;
  } catch {
    return undefined;
  }
}

const keysIn = (folder: string, shelf: Shelf) =>
  Object.keys(window[shelf]).filter((key) => key.startsWith(prefix + folder));

export const loadAll = <T>(folder: string): T[] =>
  keysIn(folder, "localStorage").flatMap((key) => load<T>(key.slice(prefix.length)) ?? []);

/** False if there is no room. */
export function save(key: string, value: unknown, shelf: Shelf = "localStorage"): boolean {
  try {
    window[shelf].setItem(prefix + key, JSON.stringify({ version, value }));
    return true;
  } catch {
    return false;
  }
}

/** What this tab saved, and in a new tab what any saved last. */
export const loadOwn = <T>(key: string) => load<T>(key, "sessionStorage") ?? load<T>(key);

export function saveOwn(key: string, value: unknown): void {
  save(key, value, "sessionStorage");
  save(key, value);
}

export function remove(key: string): void {
  localStorage.removeItem(prefix + key);
}

export function removeAll(folder: string): void {
  for (const shelf of ["localStorage", "sessionStorage"] as const)
    for (const key of keysIn(folder, shelf)) window[shelf].removeItem(key);
}

// Values kept in the browser, each with the version of its format. A sandboxed frame has no storage at all.

const version = 1;
const prefix = "db-mcp/";

export function load<T>(key: string): T | undefined {
  try {
    const stored = JSON.parse(localStorage.getItem(prefix + key) ?? "null");
    return stored?.version === version ? stored.value : undefined;
  } catch {
    return undefined;
  }
}

export function loadAll<T>(folder: string): T[] {
  return Object.keys(localStorage)
    .filter((key) => key.startsWith(prefix + folder))
    .flatMap((key) => load<T>(key.slice(prefix.length)) ?? []);
}

/** False if there is no room. */
export function save(key: string, value: unknown): boolean {
  try {
    localStorage.setItem(prefix + key, JSON.stringify({ version, value }));
    return true;
  } catch {
    return false;
  }
}

export function remove(key: string): void {
  localStorage.removeItem(prefix + key);
}

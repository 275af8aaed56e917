// Exact arithmetic on numbers as they are written.

/** The numbers as multiples of one power of ten, or null if any is more than digits, a sign and a point. */
function aligned(texts: string[]): { units: bigint[]; scale: number } | null {
  const parts = texts.map((text) => /^(-?\d+)(?:\.(\d+))?$/.exec(text));
  if (!parts.every((part) => part !== null)) return null;
  const scale = parts.reduce((most, part) => Math.max(most, part[2]?.length ?? 0), 0);
  return {
    units: parts.map(([, whole, fraction = ""]) => BigInt(whole + fraction.padEnd(scale, "0"))),
    scale,
  };
}

export function compareDecimals(a: string, b: string): number {
  const [x = 0n, y = 0n] = aligned([a, b])?.units ?? [];
  return Math.sign(Number(x - y));
}

export function sumOfDecimals(texts: string[]): string | null {
  const terms = aligned(texts);
  if (!terms) return null;
  const sum = terms.units.reduce((a, b) => a + b, 0n);
  const digits = String(sum < 0n ? -sum : sum).padStart(terms.scale + 1, "0");
  const point = digits.length - terms.scale;
  return `${sum < 0n ? "-" : ""}${digits.slice(0, point)}${terms.scale ? "." : ""}${digits.slice(point)}`;
}

// Summaries of numbers. `sorted` arguments are ascending and not empty.

export type Pair = [x: number, y: number];

export function extent(values: number[]): Pair {
  return [
    values.reduce((a, b) => Math.min(a, b), Infinity),
    values.reduce((a, b) => Math.max(a, b), -Infinity),
  ];
}

export function evenlySpaced([low, high]: Pair, count: number): number[] {
  return Array.from({ length: count }, (_, i) => low + ((high - low) * i) / (count - 1));
}

/** At most `count` of the items, evenly spread. */
export function thinned<T>(items: T[], count: number): T[] {
  const stride = Math.ceil(items.length / count);
  return items.filter((_, i) => i % stride === 0);
}

/** About `count` of the items, in order, keeping the lowest and highest of each stretch so that no spike or gap is lost. */
export function outline<T extends { y: number }>(items: T[], count: number): T[] {
  if (items.length <= count) return items;
  const stride = Math.ceil((2 * items.length) / count);
  const kept: T[] = [];
  for (let start = 0; start < items.length; start += stride) {
    const stretch = items.slice(start, start + stride);
    const heights = stretch.map(({ y }) => y);
    const peaks = extent(heights.filter(Number.isFinite)).map((y) => heights.indexOf(y));
    peaks.push(heights.findIndex(Number.isNaN));
    kept.push(...stretch.filter((_, i) => peaks.includes(i) || [0, items.length - 1].includes(start + i)));
  }
  return kept;
}

export function quantile(sorted: number[], p: number): number {
  const at = (sorted.length - 1) * p;
  const low = sorted[Math.floor(at)] ?? Number.NaN;
  return low + ((sorted[Math.ceil(at)] ?? low) - low) * (at % 1);
}

/** Tukey's: the whiskers reach the farthest values within 1.5 times the box. */
export function boxSummary(sorted: number[]) {
  const [q1, median, q3] = [quantile(sorted, 0.25), quantile(sorted, 0.5), quantile(sorted, 0.75)];
  const isNear = (value: number) => value >= q1 - 1.5 * (q3 - q1) && value <= q3 + 1.5 * (q3 - q1);
  const [low, high] = extent(sorted.filter(isNear));
  return { low, q1, median, q3, high, outliers: [...new Set(sorted.filter((value) => !isNear(value)))] };
}

/** Bins of a round width, about `count` of them, that cover the range. Each holds its start and not its end. */
export function binning([low, high]: Pair, count: number) {
  const rough = (high - low) / count || 1;
  const power = 10 ** Math.floor(Math.log10(rough));
  const width = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  // 0.3 / 0.1 is a hair under 3.
  const binOf = (value: number) => Math.floor(value / width + 1e-9);
  return (values: number[]) =>
    [...Map.groupBy(values, binOf)].map(([bin, members]) => ({
      from: bin * width,
      to: (bin + 1) * width,
      count: members.length,
    }));
}

/** A Gaussian kernel estimate, with Silverman's bandwidth, from `reach` bandwidths below the data to as far above. */
export function density(sorted: number[], reach: number): Pair[] {
  const values = thinned(sorted, 5000);
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
  const deviation = Math.sqrt(values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / values.length);
  const spread = Math.min(deviation, (quantile(values, 0.75) - quantile(values, 0.25)) / 1.34) || deviation;
  const [low, high] = extent(sorted);
  const steps = 120;
  // A kernel narrower than a step would fall between the points that are drawn.
  const bandwidth = Math.max(0.9 * spread * values.length ** -0.2, (high - low) / steps) || 1;
  const area = values.length * bandwidth * Math.sqrt(2 * Math.PI);
  return evenlySpaced([low - reach * bandwidth, high + reach * bandwidth], steps).map((x) => [
    x,
    values.reduce((sum, value) => sum + Math.exp(-0.5 * ((x - value) / bandwidth) ** 2), 0) / area,
  ]);
}

/** LOESS: at each x, a straight line fitted to the nearest 30% of the points, the nearer weighing more. */
export function smoothed(all: Pair[]): Pair[] {
  const points = thinned(all, 2000);
  const neighbours = Math.min(points.length, Math.max(4, Math.ceil(0.3 * points.length)));
  return evenlySpaced(extent(all.map(([x]) => x)), 80).map((at) => {
    const distances = Float64Array.from(points, ([x]) => Math.abs(x - at)).sort();
    const radius = 1.001 * (distances[neighbours - 1] ?? 0) || 1;
    let [total, sumX, sumY, sumXX, sumXY] = [0, 0, 0, 0, 0];
    for (const [x, y] of points) {
      const offset = (x - at) / radius;
      const weight = Math.max(0, 1 - Math.abs(offset) ** 3) ** 3;
      total += weight;
      sumX += weight * offset;
      sumY += weight * y;
      sumXX += weight * offset * offset;
      sumXY += weight * offset * y;
    }
    const variance = total * sumXX - sumX * sumX;
    const slope = variance > 1e-9 * total * total ? (total * sumXY - sumX * sumY) / variance : 0;
    return [at, (sumY - slope * sumX) / total];
  });
}

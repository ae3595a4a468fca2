// Numbers as people read them.

export const count = (number: number) => number.toLocaleString("en-US");
const rounded = (number: number) => count(Number(number.toPrecision(3)));

/** `plural(2, "class", "classes")` is "2 classes". */
export const plural = (number: number, one: string, many = `${one}s`) =>
  `${count(number)} ${number === 1 ? one : many}`;

export const times = (number: number) => (number === 1 ? "once" : plural(number, "time"));

export function bytes(size: number): string {
  const power = Math.min(Math.max(Math.floor(Math.log2(size) / 10), 0), 4);
  return power === 0
    ? `${count(Math.round(size))}\u00a0B`
    : `${rounded(size / 1024 ** power)}\u00a0${"KMGT"[power - 1]}iB`;
}

export function duration(microseconds: number): string {
  if (microseconds < 1000) return `${Math.round(microseconds)}\u00a0µs`;
  return microseconds < 1e6 ? `${rounded(microseconds / 1000)}\u00a0ms` : `${rounded(microseconds / 1e6)}\u00a0s`;
}

/** A time since the start, exact enough to tell neighbours apart. */
export const clock = (microseconds: number) =>
  microseconds < 1e6 ? `${(microseconds / 1000).toFixed(3)}\u00a0ms` : `${(microseconds / 1e6).toFixed(4)}\u00a0s`;

export function percent(part: number, whole: number): string {
  const share = whole ? (100 * part) / whole : 0;
  return share > 0 && share < 0.1 ? "<0.1%" : `${share.toFixed(share > 0 && share < 10 ? 1 : 0)}%`;
}

export const hexadecimal = (number: number) => `0x${number.toString(16)}`;
export const capitalized = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
export const listed = (items: string[]) => new Intl.ListFormat("en-GB").format(items);

// Counts, costs and shares as lloydlab/formatting.py prints them; a test holds the two together. Values of the file,
// such as dates, come from the server as text.

const fixed = (value, decimals, more) =>
  value.toLocaleString("en", { maximumFractionDigits: decimals, roundingMode: "halfEven", ...more });

export function number(value) {
  if (!value) return value == null ? "–" : "0";
  const size = Math.abs(value);
  if (size < 1e-5 || size >= 1e15) return value.toExponential(3).replace(/\.?0*e\+?/, "e");
  return fixed(value, Math.max(0, 3 - Math.floor(Math.log10(size))));
}

export function percent(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share > 0.999 && share < 1) return ">99.9%";
  const decimals = Number((share > 0 && share < 0.1) || (share > 0.99 && share < 1));
  return `${fixed(100 * share, decimals, { minimumFractionDigits: decimals })}%`;
}

export const counted = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

export const score = (value) => value?.toFixed(2) ?? "–";

export const list = (items) => new Intl.ListFormat("en-GB").format(items.map(String));

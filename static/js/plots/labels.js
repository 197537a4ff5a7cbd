// Where names have room on a flat plot.

const LETTER = 6.8; // pixels
const LINE = 13;
const TAG = 22;
const ABOVE = 6;
const MARGINS = [60, 50]; // what the axes take
const ALWAYS = 30; // With so few points, a name may cover another point, though never another name.

const overlaps = (a, b) => a.left < b.right && b.left < a.right && a.bottom < b.top && b.bottom < a.top;
const box = (x, bottom, width, height) => ({ left: x - width / 2, right: x + width / 2, bottom, top: bottom + height });
const pixelOf = (place, ranges, size) =>
  ranges.map(([low, high], j) => ((place[j] - low) / (high - low)) * (size[j] - MARGINS[j]));

/** Those of the `candidates` whose name, written above the point, covers no other name and no point. */
export function thatFit(candidates, names, columns, ranges, size) {
  const pixels = names.map((_, i) => pixelOf([columns[0][i], columns[1][i]], ranges, size));
  const taken = names.length <= ALWAYS ? [] : pixels.map(([x, y]) => box(x, y - 3, 6, 6));
  return candidates.filter((i) => {
    const own = box(pixels[i][0], pixels[i][1] + ABOVE, names[i].length * LETTER, LINE);
    const isInside = names.length <= ALWAYS || (own.left > 0 && own.right < size[0] - MARGINS[0]);
    return isInside && !taken.some((other) => overlaps(own, other)) && taken.push(own);
  });
}

/** How far up each tag must go to clear those before it. */
export function shiftsApart(texts, places, ranges, size) {
  const taken = [];
  return texts.map((text, i) => {
    const [x, y] = pixelOf(places[i], ranges, size);
    const shifted = (shift) => box(x, y + shift, text.length * LETTER + 10, TAG);
    const shift =
      [0, 1, -1, 2, -2].map((n) => n * TAG).find((each) => !taken.some((other) => overlaps(shifted(each), other))) ?? 0;
    taken.push(shifted(shift));
    return shift;
  });
}

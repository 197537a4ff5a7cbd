// Which points of a flat plot have room for their names.

const LETTER = 6.8; // pixels
const LINE = 13;
const ABOVE = 6;
const MARGINS = [60, 50]; // what the axes take
const ALWAYS = 30; // With so few points, a name may cover another point, though never another name.

/** Those of the `candidates` whose name, written above the point, covers no other name and no point. */
export function thatFit(candidates, names, columns, ranges, size) {
  const room = size.map((length, j) => length - MARGINS[j]);
  const pixels = names.map((_, i) => ranges.map(([low, high], j) => ((columns[j][i] - low) / (high - low)) * room[j]));
  const overlaps = (a, b) => a.left < b.right && b.left < a.right && a.bottom < b.top && b.bottom < a.top;
  const taken =
    names.length <= ALWAYS ? [] : pixels.map(([x, y]) => ({ left: x - 3, right: x + 3, bottom: y - 3, top: y + 3 }));
  return candidates.filter((i) => {
    const [[x, y], half] = [pixels[i], (names[i].length * LETTER) / 2];
    const box = { left: x - half, right: x + half, bottom: y + ABOVE, top: y + ABOVE + LINE };
    const isInside = names.length <= ALWAYS || (box.left > 0 && box.right < room[0]);
    return isInside && !taken.some((other) => overlaps(box, other)) && taken.push(box);
  });
}

// For a small table, each row's distance to every centroid: the answer key to working an iteration by hand.

import { h, table } from "../../lib/dom.js";
import { number } from "../../lib/format.js";
import { named } from "../../lib/palette.js";
import { fileLink } from "../dialogs/downloads.js";
import { about, part } from "./parts.js";

function distances({ title, names: rowNames, distances, labels, moved, note }, names) {
  const rows = distances.map((own, i) => [
    rowNames[i],
    ...own.map((distance, cluster) => (cluster === labels[i] ? h("strong", number(distance)) : number(distance))),
    [named(names, labels[i]), moved[i] && h("small", " moved")],
  ]);
  const header = ["Row", ...names.map((_, cluster) => named(names, cluster)), "Nearest"];
  const download = fileLink("Download every iteration", "distances.csv", () => ({}), ".quiet");
  return h(
    "section.stack",
    h("div.row", h("h2.grow", title), download),
    h("small", note),
    table("Distances", header, rows),
  );
}

export const distancesPanel = () => part("distances", "distances", () => about("distances"), distances);

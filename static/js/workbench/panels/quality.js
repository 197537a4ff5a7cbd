// Whether to trust the clusters: their silhouettes, their stability and, for a small table, a proof.

import { chartSection } from "../../lib/charts.js";
import { fill, h, section, table } from "../../lib/dom.js";
import { score } from "../../lib/format.js";
import { named } from "../../lib/palette.js";
import { state, watch } from "../store/state.js";
import { about, jobPart, part, pick, sampled } from "./parts.js";

function silhouette({ result, chart }) {
  if (result.mean == null)
    return [h("h2", "Silhouette"), h("p", "It needs at least two clusters, and more rows than clusters.")];
  const hint =
    "Near 1, a row is well inside its cluster. Below 0, it is nearer to another's rows. This measures width: groups with a gap between them can be loose, above all in many columns.";
  return [chartSection(chart), h("small", hint, sampled(result.n_sampled))];
}

function stability({ clusters, n_resamples, n_sampled }, names) {
  const rows = clusters.map(({ cluster, jaccard, word }) => [named(names, cluster), score(jaccard), word]);
  const hint = `How much of each cluster comes back when the rows are resampled and fitted again, ${n_resamples} times.`;
  return [table("Stability", ["Cluster", "Mean Jaccard", "Verdict"], rows), h("small", hint, sampled(n_sampled))];
}

function proof() {
  const offer = h("div");
  const button = h("button", { onclick: () => pick({ proving: state.subject }) }, "Prove it");
  const excuse = h(
    "small",
    "A proof is within reach only up to 250 rows, or for one feature. Here, the result is the best found.",
  );
  watch(["picture.session.can_prove"], (canProve) => fill(offer, canProve ? button : excuse));
  const verdict = ({ sentence }) => h("p.note", sentence);
  return h("div", { ariaLive: "polite" }, jobPart("proof", "Looking for a proof", verdict, offer));
}

export function qualityPanel() {
  const apart = part("quality", "silhouette", () => about("charts/silhouette"), silhouette);
  const stable = section("Stability", jobPart("stability", "Resampling", stability));
  return h("div.halves", apart, h("div.stack", stable, section("Is this the least possible cost?", proof())));
}

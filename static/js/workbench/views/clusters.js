// A card for each cluster: its mark, its name, its size and what sets it apart.

import { queue } from "../../lib/async.js";
import { $, fill, h } from "../../lib/dom.js";
import { counted, percent } from "../../lib/format.js";
import { colour, mark } from "../../lib/palette.js";
import { amend } from "../store/actions.js";
import { keepLoaded } from "../store/loads.js";
import { state, watch } from "../store/state.js";

const SETTLE_MILLISECONDS = 120;
const inTurn = queue();

function card(session, cluster) {
  const name = h("input.grow", {
    ariaLabel: `Name of cluster ${cluster + 1}`,
    title: "Rename",
    maxLength: 200,
    value: session.cluster_names[cluster],
    readOnly: !session.is_owner,
    onchange: () => rename(session),
  });
  const bar = h("div.share", { style: { background: colour(cluster) } });
  return h("div.card.stack.cluster", h("div.row", mark(cluster), name, h("small")), bar, h("p.muted"));
}

/** The fields are the truth while their session is on screen: an answer to an earlier rename never overwrites them. */
function rename(session) {
  const inputs = [...$("clusters").querySelectorAll("input")];
  for (const [i, input] of inputs.entries()) input.value = input.value.trim() || `Cluster ${i + 1}`;
  const cluster_names = inputs.map((input) => input.value);
  inTurn(() => amend(session, "PATCH", "", { cluster_names }));
}

function drawCards() {
  const { session } = state.picture;
  fill($("clusters"), ...session.cluster_names.map((_, i) => card(session, i)));
}

function drawFacts(_, step, n_rows, summaries) {
  for (const [i, { children }] of [...$("clusters").children].entries()) {
    const [heading, bar, line] = children;
    const size = step?.sizes[i] ?? 0;
    fill(heading.lastChild, `${counted(size, "row")} · ${percent(size / n_rows)}`);
    bar.style.width = `${(100 * size) / n_rows}%`;
    if (!summaries?.busy) fill(line, step ? summaries?.value?.[i]?.line : "No row has been assigned yet.");
  }
  $("clusters").ariaBusy = Boolean(summaries?.busy);
}

export function setUpClusters() {
  const request = ({ picture: { session, assigned } }) =>
    assigned && { path: `sessions/${session.id}/clusters`, query: { iteration: assigned.iteration } };
  watch(["picture.session.id"], drawCards);
  keepLoaded("summaries", request, SETTLE_MILLISECONDS);
  watch(["picture.session.id", "picture.assigned", "picture.scene.n_rows", "summaries"], drawFacts);
}

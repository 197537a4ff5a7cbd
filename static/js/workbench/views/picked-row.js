// The row whose point was clicked, on a card over the plot.

import { $, fill, h, quietButton } from "../../lib/dom.js";
import { named } from "../../lib/palette.js";
import { mayChange } from "../store/actions.js";
import { keepLoaded } from "../store/loads.js";
import { setAside } from "../store/rows.js";
import { state, update, watch } from "../store/state.js";

function card({ columns, rows: [{ row, cluster, cells, left_out }] }) {
  const names = state.picture.session.cluster_names;
  const close = quietButton("Close", () => update({ picked: null }));
  const values = columns.map((name, i) => [
    h("dt.clip", { title: name }, name),
    h("dd.clip", { title: cells[i] }, cells[i] || "blank"),
  ]);
  return h(
    "div.card.stack",
    h("div.row", h("h2.grow", `Row ${row + 1}`), close),
    h("p", left_out ?? named(names, cluster)),
    h("dl.scroll", { tabIndex: 0 }, values),
    !left_out &&
      mayChange(state.picture) &&
      h("button", { onclick: () => setAside([row]) }, "Set aside, and fit again"),
  );
}

export function setUpPicked() {
  keepLoaded(
    "pickedRow",
    ({ picked, picture: { session, step } }) =>
      picked != null && { path: `sessions/${session.id}/rows/${picked}`, query: { iteration: step.iteration } },
  );
  watch(["pickedRow.value", "picture.session.cluster_names"], (page) => fill($("picked"), page && card(page)));
  watch(["picture.dataset.id"], () => update({ picked: null }));
}

// What the user should know about this run: a lesson's point, doubts about the file, and what preparing did to it.

import { $, fill, h, quietButton } from "../../lib/dom.js";
import { counted, list } from "../../lib/format.js";
import { change, mayChange } from "../store/actions.js";
import { state, update, watch } from "../store/state.js";

function preparing({ changes, blanks, log, features }) {
  const { n_filled, n_clipped, n_rows_left_out } = changes;
  const n_logged = log.filter((name) => features.includes(name)).length;
  const done = [
    n_logged > 0 && `${counted(n_logged, "column")} on a log scale`,
    n_filled > 0 && `${counted(n_filled, "blank")} filled with ${blanks === "zero" ? "zero" : "the column's median"}`,
    n_rows_left_out > 0 && `${counted(n_rows_left_out, "row")} with a blank left out`,
    n_clipped > 0 && `${counted(n_clipped, "outlying value")} clipped`,
  ].filter(Boolean);
  return done.length > 0 && `${list(done)}.`;
}

function notices({ picture, samples, dismissed }) {
  const { dataset, advice, place } = picture;
  const [warning, ...others] = dataset.warnings;
  const readOnly = !mayChange(picture) && "This is a read-only link. You can step, look and download.";
  const apply = () => change({ log: state.picture.advice.log, clip: state.picture.advice.clip });
  return [
    { text: samples.find(({ name, file }) => name === place.sample && file === dataset.sample)?.line },
    { text: readOnly },
    {
      text: warning && `${warning}${others.length ? ` (And ${others.length} more.)` : ""}`,
      caution: true,
      action: ["How it was read", () => $("reading").click()],
    },
    { text: mayChange(picture) && advice?.text, action: ["Apply", apply] },
  ].filter(({ text }) => text && !dismissed.includes(text));
}

function line({ text, caution, action }) {
  const dismiss = quietButton("Dismiss", () => update({ dismissed: [...state.dismissed, text] }));
  return h(
    caution ? "p.note.caution.row" : "p.note.row",
    h("span.grow", text),
    action && quietButton(...action),
    dismiss,
  );
}

export function setUpNotices() {
  watch(
    ({ picture }) => [picture.session],
    (session) => fill($("prepared"), preparing(session)),
  );
  watch(
    (state) => [JSON.stringify(notices(state))],
    () => fill($("notices"), notices(state).map(line)),
  );
}

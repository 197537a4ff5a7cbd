// What the user should know about this run: a lesson's point, doubts about the file, and what preparing did to it.

import { $, fill, h, quietButton } from "../../lib/dom.js";
import { change, mayChange } from "../store/actions.js";
import { state, update, watch } from "../store/state.js";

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
  watch(["picture.session.preparation"], (line) => fill($("prepared"), line));
  watch([(state) => JSON.stringify(notices(state))], () => fill($("notices"), notices(state).map(line)));
}

// What the user should know about this run: a lesson's point, doubts about the file, and what preparing did to it.

import { $, fill, h, quietButton } from "../../lib/dom.js";
import { change, mayChange } from "../store/actions.js";
import { state, update, watch } from "../store/state.js";

function notices({ picture, samples, dismissed }) {
  const { dataset, advice, place } = picture;
  const [warning, ...others] = dataset.warnings;
  const readOnly = !mayChange(picture) && "This is a read-only link. You can step, look and download.";
  return [
    { text: samples.find(({ name, file }) => name === place.sample && file === dataset.sample)?.line },
    { text: readOnly },
    {
      text: warning && `${warning}${others.length ? ` (And ${others.length} more.)` : ""}`,
      caution: true,
      action: ["How it was read", () => $("reading").click()],
    },
    { text: mayChange(picture) && advice, action: ["Apply", () => change({ scale: "auto" })] },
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

function drawPreparation({ preparation, scale, treatments }) {
  const undo = quietButton("Undo", () => change({ scale: "standard" }), { title: "Only standardise the columns" });
  const mayUndo = scale === "auto" && Object.keys(treatments).length > 0 && mayChange(state.picture);
  fill($("prepared"), preparation, mayUndo && undo);
}

export function setUpNotices() {
  watch(["picture.session"], drawPreparation);
  watch([(state) => JSON.stringify(notices(state))], () => fill($("notices"), notices(state).map(line)));
}

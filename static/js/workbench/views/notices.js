// What the user should know about this run: a lesson's point, doubts about the file, and what preparing did to it.

import { $, fill, h, quietButton } from "../../lib/dom.js";
import { counted, number } from "../../lib/format.js";
import { showRollup } from "../dialogs/rollup.js";
import { change, mayChange } from "../store/actions.js";
import { rollUp } from "../store/rows.js";
import { state, update, watch } from "../store/state.js";

const LONG_VECTOR = 32;

function notices({ picture, samples, dismissed }) {
  const { dataset, session, place } = picture;
  const { repeats } = dataset;
  const vector = dataset.columns.find(({ name, width }) => width >= LONG_VECTOR && session.features.includes(name));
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
    {
      text:
        session.is_owner &&
        repeats &&
        `“${repeats.column}” repeats: these ${counted(dataset.n_rows, "row")} have ${number(repeats.n_values)} different values of it.`,
      action: [`One row for each ${repeats?.column}`, () => rollUp({ by: repeats.column })],
      isOffer: true,
    },
    {
      text:
        mayChange(picture) &&
        session.distance !== "cosine" &&
        vector &&
        `“${vector.name}” is a long vector. Embeddings are usually compared by their angle.`,
      action: ["Use cosine distance", () => change({ distance: "cosine" })],
    },
    { text: dataset.rollup_line, action: session.is_owner && ["Change the measures", showRollup] },
  ].filter(({ text }) => text && !dismissed.includes(text));
}

function line({ text, caution, action, isOffer }) {
  const dismiss = quietButton("Dismiss", () => update({ dismissed: [...state.dismissed, text] }));
  return h(
    caution ? "p.note.caution.row" : "p.note.row",
    h("span.grow", text),
    action && (isOffer ? h("button", { onclick: action[1] }, action[0]) : quietButton(...action)),
    dismiss,
  );
}

/** Advice comes and goes with the steps, so it is given here, where it pushes no control aside. */
function drawPreparation({ preparation, scale, treatments }, advice, isEmpty) {
  const undo = quietButton("Undo", () => change({ scale: "standard" }), { title: "Only standardise the columns" });
  const mayUndo = scale === "auto" && Object.keys(treatments).length > 0 && mayChange(state.picture);
  const advised = mayChange(state.picture) && advice && [advice, quietButton("Apply", () => change({ scale: "auto" }))];
  const empty = isEmpty && [
    "No column is chosen, so there is nothing to show. Tick one.",
    quietButton("Undo", () => update({ draft: null })),
  ];
  const caution = empty || advised;
  fill($("prepared"), !empty && [preparation, mayUndo && undo], caution && h("p.note.caution", caution));
  for (const part of document.querySelectorAll(".bench > :not(#settings), #details")) part.inert = isEmpty;
}

export function setUpNotices() {
  watch(["picture.session", "picture.advice", ({ draft }) => draft?.features?.length === 0], drawPreparation);
  watch([(state) => JSON.stringify(notices(state))], () => fill($("notices"), notices(state).map(line)));
}

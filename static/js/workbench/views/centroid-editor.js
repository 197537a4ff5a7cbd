// Placing, dragging and removing centroids by hand on the flat plot. The handles move at once, and the run follows.

import { post, send } from "../../lib/api.js";
import { latest, sleep } from "../../lib/async.js";
import { $, fill, h } from "../../lib/dom.js";
import { list } from "../../lib/format.js";
import { colour } from "../../lib/palette.js";
import { flatFrame } from "../../plots/scatter.js";
import { change, fail, go, mayChange } from "../store/actions.js";
import { state, update, watch } from "../store/state.js";

const NUDGES = { ArrowLeft: [-12, 0], ArrowRight: [12, 0], ArrowUp: [0, -12], ArrowDown: [0, 12] };
const KEY_MILLISECONDS = 500;
const DOUBLE_MILLISECONDS = 400;
const frame = () => flatFrame($("scatter"), state.painted.scene);
const pixelOf = ({ clientX, clientY }) => [clientX, clientY];
const isFar = (event, down) => Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > 4;

let pending = null; // the edits that have no run yet, the picture that they began on, and the positions that they give
let nudged = null; // the session that the last arrow keys made, which the next ones replace

const positions = () => pending?.positions ?? state.picture.step.positions;

const startRun = latest(async (current, byKey) => {
  await current(sleep(byKey ? KEY_MILLISECONDS : 0));
  const { picture, edits } = pending;
  const replace = byKey && nudged === picture.session.id;
  try {
    const body = { iteration: picture.step.iteration, axes: picture.place.axes, edits };
    const { centroids, scaled } = await current(post(`sessions/${picture.session.id}/placements`, body));
    const place = { iteration: 0, midway: false };
    const isShown = await current(change({ init: centroids, scaled, k: centroids.length }, place, { replace }));
    const isSpent = isShown && replace && nudged !== state.picture.session.id;
    if (isSpent) send("DELETE", `sessions/${nudged}`, {}, { unless_kept: true }).catch(() => {});
    nudged = isShown && byKey ? state.picture.session.id : null;
  } catch (error) {
    fail(error);
  }
  pending = null;
  placeHandles();
});

/** With no `cluster`, add one at `pixel`; with no `pixel`, remove `cluster`. */
function edit(cluster, pixel, byKey = false) {
  const at = pixel && frame().valuesAt(pixel);
  pending ??= { picture: state.picture, edits: [], positions: [...positions()] };
  pending.edits.push({ cluster, at });
  pending.positions.splice(cluster ?? Infinity, 1, ...(at ? [at] : []));
  placeHandles();
  startRun(byKey);
}

function handle(cluster) {
  const button = h("button.handle", { ariaLabel: `Centroid ${cluster + 1}`, style: { borderColor: colour(cluster) } });
  let tappedAt = -Infinity;
  button.onpointerdown = (down) => {
    button.setPointerCapture(down.pointerId);
    button.onpointermove = (event) => isFar(event, down) && put(button, pixelOf(event));
    button.onpointerup = (event) => {
      const isDouble = event.timeStamp - tappedAt < DOUBLE_MILLISECONDS;
      button.onpointermove = button.onpointerup = null;
      tappedAt = isDouble || isFar(event, down) ? -Infinity : event.timeStamp;
      if (isFar(event, down)) edit(cluster, frame().contains(pixelOf(event)) ? pixelOf(event) : null);
      else if (isDouble) edit(cluster, null);
    };
  };
  button.onkeydown = (event) => {
    const [x, y] = frame().pixelOf(positions()[cluster]);
    const [dx, dy] = NUDGES[event.key] ?? [];
    if (event.key === "Delete" || event.key === "Backspace") edit(cluster, null);
    else if (dx === undefined) return;
    else if (frame().contains([x + dx, y + dy])) edit(cluster, [x + dx, y + dy], true);
    event.preventDefault();
  };
  return button;
}

function put(button, [x, y]) {
  const origin = $("handles").getBoundingClientRect();
  Object.assign(button.style, { left: `${x - origin.left}px`, top: `${y - origin.top}px` });
}

function placeHandles() {
  const shown = state.editing && state.painted?.scene.axes.length < 3 ? positions() : [];
  const [handles, flat] = [$("handles"), shown.length > 0 && frame()];
  while (handles.children.length > shown.length) handles.lastChild.remove();
  for (const [i, position] of shown.entries()) {
    put(handles.children[i] ?? handles.appendChild(handle(i)), flat.pixelOf(position));
  }
}

function hiddenWords({ features }, { axes }) {
  const hidden = features.filter((name) => !axes.some((axis) => axis.name === name));
  if (!hidden.length || features.length <= axes.length) return "";
  const which =
    hidden.length > 2
      ? "What is not drawn counts"
      : `${list(hidden)} ${hidden.length > 1 ? "are" : "is"} not drawn, but count${hidden.length > 1 ? "" : "s"}`;
  return `${which} too: a new centroid sits at the mean there.`;
}

export function setUpEditor() {
  $("edit").onclick = async () => {
    const { scene, view } = state.picture;
    if (scene.axes.length === 3 || view.map) await go({ flat: true, map: false, axes: state.place.axes.slice(0, 2) });
    update({ editing: !state.editing, playing: false, picked: null });
  };
  // Not on a click, which Plotly sends a second time for a tap. Under a mouse, it covers the page until the release.
  $("scatter").onpointerdown = (down) => {
    const add = (up) => !isFar(up, down) && frame().contains(pixelOf(up)) && edit(null, pixelOf(up));
    if (state.editing && !down.button) addEventListener("pointerup", add, { once: true });
  };
  new ResizeObserver(() => state.editing && setTimeout(placeHandles)).observe($("scatter"));
  $("add-centroid").onclick = () => edit(null, frame().middle);
  watch(["painted", "editing"], placeHandles);
  watch(["picture.session", "picture.scene"], (session, scene) => fill($("not-drawn"), hiddenWords(session, scene)));
  watch([({ picture }) => mayChange(picture), "editing"], (mayEdit, editing) => {
    Object.assign($("edit"), { hidden: !mayEdit, ariaPressed: editing });
    [$("editor").hidden, $("caption").hidden] = [!editing, editing];
    $("scatter").classList.toggle("editing", editing);
  });
}

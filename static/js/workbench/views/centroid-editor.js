// Placing, dragging and removing centroids by hand on the flat plot. Each edit starts a session from those centroids.

import { post } from "../../lib/api.js";
import { queue } from "../../lib/async.js";
import { $, h, report } from "../../lib/dom.js";
import { colour } from "../../lib/palette.js";
import { flatFrame } from "../../plots/scatter.js";
import { change, go, mayChange } from "../store/actions.js";
import { state, update, watch } from "../store/state.js";

const NUDGES = { ArrowLeft: [-12, 0], ArrowRight: [12, 0], ArrowUp: [0, -12], ArrowDown: [0, 12] };
const inTurn = queue();
const frame = () => flatFrame($("scatter"), state.painted.scene);

/** With no `cluster`, add one at `at`; with no `at`, remove `cluster`. Edits queue, so quick clicks all count. */
function edit(cluster, at) {
  const apply = async () => {
    const { session, step, place } = state.picture;
    const body = { iteration: step.iteration, axes: place.axes, cluster, at };
    const { centroids } = await post(`sessions/${session.id}/placements`, body);
    await change({ init: centroids, k: centroids.length }, { midway: false });
  };
  inTurn(apply).catch((error) => {
    report(error);
    placeHandles();
  });
}

const add = (pixel) => edit(null, frame().valuesAt(pixel));

function handle(cluster) {
  const button = h("button.handle", { ariaLabel: `Centroid ${cluster + 1}`, style: { borderColor: colour(cluster) } });
  const drop = (pixel) => edit(cluster, frame().contains(pixel) ? frame().valuesAt(pixel) : null);
  button.onpointerdown = (down) => {
    const far = (event) => Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > 3;
    button.setPointerCapture(down.pointerId);
    button.onpointermove = (event) => far(event) && put(button, [event.clientX, event.clientY]);
    button.onpointerup = (event) => {
      button.onpointermove = button.onpointerup = null;
      if (far(event)) drop([event.clientX, event.clientY]);
    };
  };
  button.ondblclick = () => edit(cluster, null);
  button.onkeydown = (event) => {
    const [x, y] = frame().pixelOf(state.picture.step.positions[cluster]);
    const [dx, dy] = NUDGES[event.key] ?? [];
    if (event.key === "Delete" || event.key === "Backspace") edit(cluster, null);
    else if (dx === undefined) return;
    else if (frame().contains([x + dx, y + dy])) drop([x + dx, y + dy]);
    event.preventDefault();
  };
  return button;
}

function put(button, [x, y]) {
  const origin = $("handles").getBoundingClientRect();
  Object.assign(button.style, { left: `${x - origin.left}px`, top: `${y - origin.top}px` });
}

function placeHandles() {
  const { editing, painted } = state;
  const positions = editing && painted?.scene.axes.length < 3 ? painted.step.positions : [];
  const [handles, flat] = [$("handles"), positions.length > 0 && frame()];
  while (handles.children.length > positions.length) handles.lastChild.remove();
  for (const [i, position] of positions.entries()) {
    put(handles.children[i] ?? handles.appendChild(handle(i)), flat.pixelOf(position));
  }
}

export function setUpEditor() {
  $("edit").onclick = async () => {
    if (state.picture.scene.axes.length === 3) await go({ flat: true, axes: state.place.axes.slice(0, 2) });
    update({ editing: !state.editing, playing: false });
  };
  $("scatter").addEventListener("click", ({ clientX, clientY, detail }) => {
    const isFirstClick = detail < 2;
    if (state.editing && isFirstClick && frame().contains([clientX, clientY])) add([clientX, clientY]);
  });
  new ResizeObserver(() => state.editing && setTimeout(placeHandles)).observe($("scatter"));
  $("add-centroid").onclick = () => add(frame().middle);
  watch(["painted", "editing"], placeHandles);
  watch([({ picture }) => mayChange(picture), "editing"], (mayEdit, editing) => {
    Object.assign($("edit"), { hidden: !mayEdit, ariaPressed: editing });
    [$("editor").hidden, $("caption").hidden] = [!editing, editing];
    $("scatter").classList.toggle("editing", editing);
  });
}

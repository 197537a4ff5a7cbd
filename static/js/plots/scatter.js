// Keeping the scatter on screen: the centroids' glide, the camera, and a lost WebGL context.

import { latest, sleep } from "../lib/async.js";
import { clustersFigure } from "./clusters.js";
import { draw, erase, giveUpWebGL, probeWebGL } from "./plotly.js";
import { spaceOf } from "./space.js";

const GLIDE_MILLISECONDS = 320;
const SLOWEST_GLIDE_FRAME = 110; // Where a redraw takes longer than this, a glide would only stutter.
const REST_MILLISECONDS = 250;
const LASTING_MILLISECONDS = 10_000; // A second loss of WebGL so soon after the first will not be the last.
const FIRST_CAMERA = [0.8, -1.75, 0.95, 0, 0, -0.24];
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

/** A function that paints a picture, and resolves to it unless another has come. Its `camera` is as `onCamera` gives it. */
export function createScatter(element, { onCamera, onRow, onNoWebGL }) {
  let shown = null;
  let known = null; // the camera that was last asked for or reported
  let isCameraNew = false;
  let lostAt = -Infinity;
  let wasDragged = false;
  let release = null; // settles when the user lets go of the plot

  // Plotly tells of some ways to move the camera and not of others, and it trails the pointer. Only the scene knows.
  const liveCamera = () => element._fullLayout?.scene?._scene?.getCamera();
  const reportCamera = latest(async (current) => {
    await current(sleep(REST_MILLISECONDS));
    if (!liveCamera() || textOf(liveCamera()) === textOf(cameraAt(known))) return;
    known = textOf(liveCamera());
    onCamera(known);
  });
  const camera = () => {
    const live = !isCameraNew && liveCamera();
    isCameraNew = false;
    return live || cameraAt(known);
  };

  // In 3-D, Plotly takes the start of a drag for a click.
  const onClick = async ({ data, pointNumber }) => {
    await release;
    if (!wasDragged && data.meta) onRow(shown.scene.rows[data.meta.indexes[pointNumber]]);
  };

  const paint = latest(async (current, picture) => {
    if (release) await current(release);
    const [from, to, figure] = [glideOrigin(shown, picture), picture.step.positions, clustersFigure(picture)];
    if (picture.camera !== shown?.camera && picture.camera !== known) [known, isCameraNew] = [picture.camera, true];
    shown = picture;
    const drawn = (part, size) => figure(between(from, to, part), camera(), size);
    const frame = (part) => draw(element, (size) => drawn(part, size), { onClick });
    const began = performance.now();
    await current(frame(from ? 0.12 : 1));
    if (element.querySelector(".no-webgl")) return giveUp();
    const isSmooth = performance.now() - began < SLOWEST_GLIDE_FRAME;
    for (let part = from ? 0 : 1; part < 1; ) {
      await current(new Promise(requestAnimationFrame).then(() => release));
      part = isSmooth ? Math.min(1, (performance.now() - began) / GLIDE_MILLISECONDS) : 1;
      await current(frame(1 - (1 - part) ** 2));
    }
    return picture;
  });

  // A redraw in the middle of a drag would throw the camera back, so drawing waits for the pointer.
  const hold = (down) => {
    release ??= new Promise((resolve) => {
      const holding = new AbortController();
      const letGo = (up) => {
        wasDragged = !(Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) < 8);
        holding.abort();
        release = null;
        setTimeout(resolve);
        reportCamera();
      };
      for (const name of ["pointerup", "pointercancel", "blur"])
        addEventListener(name, letGo, { signal: holding.signal });
    });
  };
  const giveUp = () => {
    giveUpWebGL();
    erase(element);
    onNoWebGL();
  };
  const startAgain = (loss) => {
    loss.stopPropagation(); // Plotly would wait for a context that may never come back.
    if (performance.now() - lostAt < LASTING_MILLISECONDS || !probeWebGL()) return giveUp();
    lostAt = performance.now();
    erase(element);
    paint(shown);
  };
  element.addEventListener("wheel", reportCamera, { capture: true, passive: true });
  element.addEventListener("pointerdown", hold, true);
  element.addEventListener("webglcontextlost", startAgain, true);
  return paint;
}

/** The plot as it is now, for a file: with a title and a legend. */
export function asOnScreen({ data, layout, _fullLayout }, title) {
  const scene = layout.scene && { scene: { ...layout.scene, camera: _fullLayout.scene._scene.getCamera() } };
  const legend = { showlegend: true, legend: { itemsizing: "constant", y: 0.5 } };
  const heading = { title: { text: title, font: { size: 17 } }, margin: { t: 56 } };
  const listed = data.map((trace) => ({ ...trace, showlegend: Boolean(trace.meta) }));
  return { data: listed, saved: { ...layout, ...scene, ...legend, ...heading } };
}

function glideOrigin(before, picture) {
  const moves = before?.run === picture.run && !picture.isClean && before.step.iteration !== picture.step.iteration;
  return moves && !stillness.matches && !document.hidden ? before.step.positions : null;
}

const between = (from, to, part) =>
  part === 1 ? to : to.map((position, i) => position.map((end, j) => from[i][j] + (end - from[i][j]) * part));

/** The eye and then, if the plot was panned, the point that it looks at. */
function cameraAt(text) {
  const given = text.split(",").map(Number);
  const isSound = [3, 6].includes(given.length) && given.every(Number.isFinite);
  const [x, y, z, ...rest] = FIRST_CAMERA.map((usual, i) => (isSound ? (given[i] ?? usual) : usual));
  return { eye: { x, y, z }, center: { x: rest[0], y: rest[1], z: rest[2] }, up: { x: 0, y: 0, z: 1 } };
}

const textOf = ({ eye, center }) =>
  [eye, center].flatMap(({ x, y, z }) => [x, y, z].map((value) => Number(value.toFixed(2)))).join();

/** A flat plot's frame on the screen, and the way between its pixels and the file's units. */
export function flatFrame(element, scene) {
  const { left, right, top, bottom } = element.querySelector(".nsewdrag").getBoundingClientRect();
  const edges = [
    [left, right],
    [bottom, top],
  ];
  const ranges = [element.layout.xaxis.range, element.layout.yaxis.range];
  const mapped = (value, [a, b], [c, d]) => c + ((value - a) / (b - a)) * (d - c);
  const space = spaceOf(scene);
  return {
    contains: ([x, y]) => x >= left && x <= right && y >= top && y <= bottom,
    valuesAt: (pixel) => space.from(ranges.map((range, j) => mapped(pixel[j], edges[j], range))),
    pixelOf: (values) => ranges.map((range, j) => mapped(space.to(values)[j], range, edges[j])),
    middle: [(left + right) / 2, (top + bottom) / 2],
  };
}

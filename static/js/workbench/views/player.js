// The step controls, their shortcuts, and the cost by iteration.

import { isActive } from "../../lib/api.js";
import { latest, sleep } from "../../lib/async.js";
import { showNumbers } from "../../lib/charts.js";
import { $, fill, h, progress, quietButton } from "../../lib/dom.js";
import { drawChart } from "../../plots/plotly.js";
import { back, finish, go, goTo, mayChange, next, search, showView, togglePlay } from "../store/actions.js";
import { keepLoaded, stop } from "../store/loads.js";
import { state, update, watch } from "../store/state.js";
import { isSegments } from "../store/url-state.js";
import { stepCaption } from "./step-caption.js";

const REST_MILLISECONDS = 450;

function step() {
  update({ playing: false });
  next();
}

const SHORTCUTS = { Enter: step, ArrowRight: step, ArrowLeft: back, p: togglePlay, f: finish, r: () => goTo(0) };

function onKey(event, clicked) {
  const { key, target } = event;
  if (isSegments(state.place) || !(key in SHORTCUTS)) return;
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
  if (target.closest("dialog, select, textarea, .scroll, input:not([type=checkbox], [type=range])")) return;
  // Enter presses a control that the keyboard went to, but not one that the mouse left the focus on.
  if (key === "Enter" && target.closest("a, button, summary") && !target.contains(clicked)) return;
  if (key.startsWith("Arrow") && target.type === "range") return;
  event.preventDefault();
  SHORTCUTS[key]();
}

function listenForKeys() {
  let clicked = null;
  addEventListener("pointerdown", (event) => {
    clicked = event.target;
  });
  addEventListener("keydown", (event) => {
    if (event.key === "Tab") clicked = null;
    onKey(event, clicked);
  });
}

/** While playing, each picture stays for a moment once the scatter has come to rest on it. */
const playOn = latest(async (current, playing, isAtRest) => {
  if (playing !== true || !isAtRest) return;
  if (hasStopped(state.picture)) return update({ playing: false });
  await current(sleep(REST_MILLISECONDS));
  next({ replace: true });
});

const hasStopped = ({ step, place }) => Boolean(step.stop_reason) && !place.midway;

/** What there is to do once Lloyd's algorithm has stopped. */
function offer(picture) {
  const { step, session, ended } = picture;
  const isUnsearched = !step.last || (session.search === "none" && mayChange(picture));
  if (hasStopped(picture) && isUnsearched) return quietButton("Look for a lower cost", search);
  return ended && quietButton("Show segments", () => showView("segments"));
}

function drawPlayer(picture, lastIteration = 0) {
  const { step, run, ended, place } = picture;
  const { halves, midway } = place;
  const halfName = midway ? "Assign rows" : "Move centroids";
  const title = step.stop_reason === "search" ? "Search" : `Iteration ${step.iteration}`;
  $("next").textContent = halves && (midway || !step.stop_reason) ? halfName : "Next iteration";
  [$("next").ariaDisabled, $("finish").ariaDisabled] = [ended, hasStopped(picture)];
  for (const id of ["first", "back"]) $(id).ariaDisabled = step.iteration === 0 && (midway || !halves);
  const max = Math.max(run.path.length - 1, lastIteration);
  Object.assign($("scrubber"), { max, value: Math.min(state.place.iteration, max), ariaValueText: title });
  $("halves").checked = halves;
  const [facts, sentence] = stepCaption(picture);
  fill($("story"), h("strong", title), ` · ${facts.join(" · ")}`, h("br"), h("span.muted", sentence));
  fill($("offer"), offer(picture));
}

/** The map and a thorough search always show. Any other run does only once the user is waiting for it. */
function workShown({ map, run, n_waiting, picture }) {
  if (isActive(map)) return ["map", "Drawing the map", "Cancel"];
  if (!isActive(run) || !run.id) return [];
  if (picture.session.search === "thorough") return ["run", "Thorough search", "Stop, and keep the best so far"];
  return n_waiting ? ["run", "Running to the end", "Cancel"] : [];
}

function setUpProgress() {
  const [label, bar, button] = [h("small"), progress("Progress"), quietButton("", () => stop(workShown(state)[0]))];
  fill($("searching"), label, bar, button);
  watch(["map", "run", "picture.session", "n_waiting"], () => {
    const [name, title, action] = workShown(state);
    fill(label, title);
    fill(button, action).hidden = !state.picture.session.is_owner;
    $("searching").hidden = !name;
    bar.show(state[name]?.progress);
  });
}

function setUpCosts() {
  keepLoaded(
    "costs",
    ({ picture: { session, place } }) =>
      !isSegments(place) && {
        path: `sessions/${session.id}/charts/cost`,
        query: { iteration: place.iteration, halves: place.halves, midway: place.midway },
      },
  );
  watch(["costs.value"], (chart) => drawChart($("costs"), chart, (point) => goTo(Math.ceil(point.x))));
  $("costs-table").onclick = () => state.costs.value && showNumbers(state.costs.value);
}

export function setUpPlayer() {
  $("first").onclick = () => goTo(0);
  $("back").onclick = back;
  $("next").onclick = step;
  $("play").onclick = togglePlay;
  $("finish").onclick = finish;
  $("scrubber").oninput = (event) => goTo(event.target.valueAsNumber, { replace: true });
  $("halves").onchange = (event) => go({ halves: event.target.checked, midway: false }, { replace: true });
  listenForKeys();
  watch(["picture", "run.result.iteration", "n_failures"], drawPlayer);
  watch(["playing"], (playing) => fill($("play"), playing ? "Pause" : "Play"));
  const isAtRest = ({ place, picture, painted }) => place === picture.place && painted?.step === picture.step;
  watch(["playing", isAtRest, "picture"], playOn);
  setUpProgress();
  setUpCosts();
}

// The step controls, their shortcuts, and the cost by iteration.

import { isActive } from "../../lib/api.js";
import { latest, sleep } from "../../lib/async.js";
import { showNumbers } from "../../lib/charts.js";
import { $, fill, h, progress, quietButton } from "../../lib/dom.js";
import { drawChart } from "../../plots/plotly.js";
import { back, finish, go, goTo, next, showView, togglePlay } from "../store/actions.js";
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
  if (!playing || !isAtRest) return;
  if (state.picture.ended) return update({ playing: false });
  await current(sleep(REST_MILLISECONDS));
  next({ replace: true });
});

function drawPlayer(picture) {
  const { step, run, ended, place } = picture;
  const { halves, midway } = place;
  const halfName = midway ? "Assign rows" : "Move centroids";
  $("next").textContent = halves && (midway || !step.stop_reason) ? halfName : "Next iteration";
  for (const id of ["next", "finish"]) $(id).ariaDisabled = ended;
  for (const id of ["first", "back"]) $(id).ariaDisabled = step.iteration === 0 && (midway || !halves);
  Object.assign($("scrubber"), { max: run.path.length - 1, value: place.iteration });
  $("halves").checked = halves;
  const [facts, sentence] = stepCaption(picture);
  const firstLine = [h("strong", `Iteration ${step.iteration}`), ` · ${facts.join(" · ")}`];
  fill(
    $("story"),
    firstLine,
    h("br"),
    h("span.muted", sentence),
    ended && quietButton("Show segments", () => showView("segments")),
  );
}

function setUpSearch() {
  const [bar, button] = [progress("Search"), quietButton("Stop, and keep the best so far", () => stop("search"))];
  fill($("searching"), h("small", "Thorough search"), bar, button);
  watch(["search", "picture.session.is_owner"], (search, isOwner) => {
    [$("searching").hidden, button.hidden] = [!isActive(search), !isOwner];
    bar.show(search?.progress);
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
  watch(["picture"], drawPlayer);
  watch(["playing"], (playing) => fill($("play"), playing ? "Pause" : "Play"));
  const isAtRest = ({ place, picture, painted }) => place === picture.place && painted?.step === picture.step;
  watch(["playing", isAtRest, "picture"], playOn);
  setUpSearch();
  setUpCosts();
}

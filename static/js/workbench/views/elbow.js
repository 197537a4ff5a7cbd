// The elbow chart and the recommended K. The page offers it, and never takes it for the user.

import { isActive } from "../../lib/api.js";
import { showNumbers } from "../../lib/charts.js";
import { control, labelled, read, write } from "../../lib/controls.js";
import { declared } from "../../lib/declared.js";
import { $, fill, form, h, openDialog, progress, quietButton, table } from "../../lib/dom.js";
import { drawChart } from "../../plots/plotly.js";
import { change, go, mayChange } from "../store/actions.js";
import { keepLoaded, retry, stop } from "../store/loads.js";
import { state, watch } from "../store/state.js";
import { ELBOW_OPTIONS, isSegments } from "../store/url-state.js";

const measureOf = (place) => (new Map(declared.measures).has(place.measure) ? place.measure : "cost");

function take(k) {
  if (!mayChange(state.picture)) return;
  $("dialog").close();
  // Rarely, the plotted cost came from splitting the K before. Only that start is sure to reach it.
  const init = state.elbow.result?.starts[k];
  change({ k, ...(init && { init }) });
}

function showOptions() {
  const inputs = ELBOW_OPTIONS.map((setting) => write(control(setting), state.place[setting.name]));
  const apply = () => {
    $("dialog").close();
    go({ extend_to: null, ...Object.fromEntries(inputs.map((input) => [input.name, read(input)])) });
  };
  const fields = ELBOW_OPTIONS.map(({ label }, i) => labelled(label, inputs[i]));
  const hint = "Doubling tries K = 1, 2, 4, 8… until its indicator levels off, then bisects. It suits many groups.";
  openDialog("How to look for K", form("Apply", apply, h("div.fields", fields), h("small", hint)));
}

/** The chart's table, in which each K is a button. */
function numbersOf(chart) {
  const button = (k) => quietButton(`K = ${k}`, () => take(k), { ariaCurrent: k === state.picture.session.k });
  return { ...chart, rows: chart.data[0].x.map((k, i) => [button(k), ...chart.rows[i].slice(1)]) };
}

/** The four measures that the recommendation rests on, which come after K and the cost. */
function drawComparison(chart) {
  const rows = chart ? numbersOf(chart).rows.slice(1) : [];
  const header = ["K", "Explained", "Silhouette", "Stability", "Smallest"];
  fill(
    $("by-k").lastElementChild,
    table(
      "Each K",
      header,
      rows.map(([k, , ...rest]) => [k, ...rest.slice(0, 4)]),
    ),
  );
}

function verdict({ elbow, picture }, bar) {
  if (isActive(elbow)) {
    const cancel = picture.session.is_owner && quietButton("Cancel", () => stop("elbow"));
    return [h("small", elbow.status === "queued" ? "Waiting" : "Trying each K"), bar, cancel];
  }
  if (elbow.status !== "done") {
    return [
      h("small.grow", elbow.error ?? "Stopped before a suggestion."),
      quietButton("Run again", () => retry("elbow")),
    ];
  }
  const { recommended_k: k, ks, headline } = elbow.result;
  const isOffered = k !== picture.session.k && mayChange(picture);
  const offer = isOffered && h("button", { onclick: () => take(k) }, `Use K = ${k}`);
  const extend = quietButton("Extend", () => {
    const top = Math.min(2 * ks.at(-1), 1000);
    go({ k_max: top, extend_to: state.place.method === "doubling" ? top : null });
  });
  return [h("strong", headline), offer, extend];
}

function chartRequest({ elbow, picture: { session, place } }) {
  const numbered = place.method === "doubling";
  const query = { session: session.id, k: session.k, measure: measureOf(place), log: place.log, numbered };
  return elbow.result && { path: `jobs/${elbow.id}/chart`, query, progress: [elbow.result.ks.length, elbow.status] };
}

export function setUpElbow() {
  const options = declared.measures.map(([name, text]) => h("option", { value: name }, `${text} against K`));
  fill($("measure"), options).onchange = ({ target }) => go({ measure: target.value }, { replace: true });
  $("log").onchange = ({ target }) => go({ log: target.checked }, { replace: true });
  $("elbow-options").onclick = showOptions;
  $("elbow-table").onclick = () => state.elbowChart?.value && showNumbers(numbersOf(state.elbowChart.value));

  const bar = progress("Trying each K");
  watch(["elbow.progress"], bar.show);
  watch(["elbow.status", "picture.session"], () => fill($("verdict"), verdict(state, bar)));
  watch(
    ["elbow.result", ({ picture }) => measureOf(picture.place), "picture.place.log", "n_failures"],
    (choice, measure, log) => {
      [$("measure").value, $("log").checked] = [measure, log];
      fill($("reason"), `${choice?.estimates[measure] ?? ""} ${choice?.reason || "Click a point to take that K."}`);
    },
  );
  watch([({ picture }) => isSegments(picture.place)], (open) => Object.assign($("by-k"), { open }));
  keepLoaded("elbowChart", chartRequest);
  watch(["elbowChart.value"], drawComparison);
  watch(["elbowChart.value"], (chart) => drawChart($("elbow"), chart, (point) => take(point.x)));
}

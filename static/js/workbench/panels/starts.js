// How much the start matters: where many runs from each kind of start ended. A click replays one.

import { chartSection } from "../../lib/charts.js";
import { $, h, quietButton } from "../../lib/dom.js";
import { change, go, mayChange } from "../store/actions.js";
import { state } from "../store/state.js";
import { jobPart, part } from "./parts.js";

function replay({ init, seed }) {
  if (!mayChange(state.picture)) return;
  $("dialog").close();
  scrollTo({ top: 0 });
  change({ init, seed, loose: null, tight: null }, { iteration: 0 });
}

function comparison(chart) {
  const { runs, best_cost } = state.starts.result;
  const starts = [...new Set(runs.map(({ init }) => init))];
  const tally = (start) =>
    `${start} ${runs.filter(({ init, cost }) => init === start && cost <= best_cost * 1.001).length}`;
  const rows = chart.rows.map((cells, i) => [...cells, quietButton("Replay", () => replay(runs[i]))]);
  const hint = `Runs within 0.1% of the best found, out of ${runs.length / starts.length}: ${starts.map(tally).join(", ")}.`;
  const onClick = (point) => replay(runs[point.pointIndex]);
  const plot = chartSection({ ...chart, header: [...chart.header, "Run"], rows }, { onClick });
  return [plot, h("small", hint, " Click a dot to replay its run.")];
}

export function startsPanel() {
  const request = ({ starts, subject }) =>
    starts?.result && { path: `jobs/${starts.id}/chart`, query: { session: subject.session.id } };
  const chart = part("starts", "startsChart", request, comparison);
  const offer = h(
    "p",
    h("button", { onclick: () => go({ tab: "starts" }, { replace: true }) }, "Run each start many times"),
  );
  return jobPart("starts", "Running each start many times", () => chart, offer);
}

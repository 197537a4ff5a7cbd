// The line under the player that says what just happened.

import { counted, list, number, percent } from "../../lib/format.js";

const STOPS = {
  converged: "no row changed cluster",
  max_iter: "it reached the step limit",
  tol: "the cost fell by less than the tolerance",
};

const SLIGHT = 0.001; // a share of the cost that is not worth a number

const fall = (from, to) => `cost ${number(to)}${1 - to / from > SLIGHT ? ` (−${percent(1 - to / from)})` : ""}`;

const clusters = (indexes) => list(indexes.map((i) => i + 1));

/** The facts of the step, and a sentence on what they mean. */
export function stepCaption({ step, run, place, session }) {
  const before = run.path[step.iteration - 1];
  const moved = `${counted(step.n_changed, "row")} moved`;
  if (!before) {
    return place.midway
      ? [["the start"], "The centroids are placed. No row belongs to one yet."]
      : [["the start", `cost ${number(step.cost)}`], "Each row has the colour of its nearest centroid."];
  }
  if (step.stop_reason === "search") return [[moved, fall(before.cost, step.cost)], searched(step, before)];
  const emptied = emptiedWords(step.emptied);
  if (place.midway) {
    const facts = ["centroids moved", fall(before.cost, step.moved_cost)];
    return [facts, `Each centroid went to the mean of its rows, which can only lower the cost. ${emptied}`];
  }
  const facts = [moved, fall(place.halves ? step.moved_cost : before.cost, step.cost)];
  if (step.stop_reason) return [facts, `${emptied} Stopped: ${STOPS[step.stop_reason]}. ${afterLloyd(step, session)}`];
  if (place.halves)
    return [facts, "Each row took its nearest centroid, which can only lower the cost. Movers are ringed."];
  const usual = "Each centroid went to the mean of its rows. The rows that then changed cluster are ringed.";
  return [facts, emptied || usual];
}

function emptiedWords(emptied) {
  if (emptied.length > 6) return `${number(emptied.length)} clusters had no rows, so each restarts at a far row.`;
  if (emptied.length > 1) return `Clusters ${clusters(emptied)} had no rows, so each restarts at a far row.`;
  return emptied.length ? `Cluster ${clusters(emptied)} had no rows, so it restarts at a far row.` : "";
}

function afterLloyd(step, session) {
  const isBest = step.last && session.search !== "none";
  return isBest
    ? `A search${step.search_stopped ? ", stopped early," : ""} found no lower cost: this is the best found.`
    : "Lloyd's algorithm ends here.";
}

function searched({ cost, jumped }, before) {
  if (before.cost / cost - 1 < SLIGHT)
    return "The search, which is no part of Lloyd's algorithm, found a slightly lower cost. This is the best found.";
  const gap = cost > 0 ? `${percent(before.cost / cost - 1)} ` : "";
  const how = before.stop_reason === "converged" ? "got stuck" : "stopped";
  const who =
    jumped.length > 6
      ? counted(jumped.length, "centroid")
      : `centroid${jumped.length > 1 ? "s" : ""} ${clusters(jumped)}`;
  return `This start ${how} ${gap}above the best found. The search ${jumped.length ? `made ${who} jump` : "shifted the borders"}.`;
}

// Everything that a place needs, fetched once: the points once a view, and then only each iteration's changes.

import { get } from "../../lib/api.js";
import { hasWebGL } from "../../plots/plotly.js";
import { END, isSegments } from "./url-state.js";

/** The last few answers, by key. A failure is forgotten, so that asking again tries again. */
function recent(limit) {
  const answers = new Map();
  return (parts, fetch, afresh = false) => {
    const key = JSON.stringify(parts);
    const answer = (!afresh && answers.get(key)) || fetch();
    answers.delete(key);
    answers.set(key, answer);
    answer.catch?.(() => answers.delete(key));
    if (answers.size > limit) answers.delete(answers.keys().next().value);
    return answer;
  };
}

const sessions = recent(32);
const datasets = recent(2);
const tables = recent(2);
const scenes = recent(4);
const runs = recent(4);
const frames = recent(48);

/** Take the server's latest word on a session. */
export const keepSession = (session) => sessions([session.id], () => session, true);

export const viewOf = (place) => ({
  axes: place.axes,
  flat: !hasWebGL || (isSegments(place) ? !place.solid : place.flat),
});

/** `path` has each known iteration's cost and centroids on these axes. */
function runOf(place) {
  return runs([place.session, viewOf(place)], () => ({ key: Math.random(), path: [], end: Infinity }));
}

function loadFrame(place, iteration) {
  const run = runOf(place);
  const n = Math.min(iteration, run.end);
  return frames([run.key, n], async () => {
    const since = Math.min(run.path.length, n);
    const frame = await get(`sessions/${place.session}/frames/${n}`, { ...viewOf(place), since });
    for (const step of frame.path) run.path[step.iteration] = step;
    const step = frame.path.at(-1);
    if (step.last) run.end = step.iteration;
    return { ...frame, step };
  });
}

/** The session's dataset with its derived columns, each column with its caption. */
function loadTable({ id, dataset_id, derived }) {
  return tables([dataset_id, derived], async () => {
    const dataset = await datasets([dataset_id], () => get(`sessions/${id}/dataset`));
    const parts = derived.length ? [await get(`sessions/${id}/derived`), dataset] : [dataset];
    const columns = parts.flatMap((part) => part.columns.map((each, i) => ({ ...each, caption: part.captions[i] })));
    return { ...dataset, columns, fileColumns: dataset.columns };
  });
}

export async function loadPicture(wanted) {
  const session = await sessions([wanted.session], () => get(`sessions/${wanted.session}`));
  const isStepping = !isSegments(wanted);
  const [dataset, scene, frame] = await Promise.all([
    loadTable(session),
    scenes([session.recipe_id, viewOf(wanted)], () => get(`sessions/${session.id}/scene`, viewOf(wanted))),
    loadFrame(wanted, isStepping ? wanted.iteration : END),
  ]);
  const { step } = frame;
  const before = isStepping && step.iteration > 0 ? await loadFrame(wanted, step.iteration - 1) : null;
  const midway = isStepping && wanted.midway && wanted.iteration === step.iteration && step.stop_reason !== "search";
  return {
    place: isStepping ? { ...wanted, iteration: step.iteration, midway } : wanted,
    session,
    dataset,
    scene,
    step,
    run: runOf(wanted),
    assigned: midway ? before?.step : step, // the step whose clusters the rows are in
    labels: midway ? (before?.labels ?? null) : frame.labels,
    earlierLabels: midway ? null : (before?.labels ?? null),
    territories: midway || !isStepping ? null : frame.territories,
    positionTexts: frame.position_texts,
    advice: frame.advice,
    ended: step.last && !midway,
  };
}

/** Fetch the next iteration while the user looks at this one. A failure is reported if they go on to it. */
export function lookAhead({ place, step }) {
  if (!step.last) loadFrame(place, step.iteration + 1).catch(() => {});
}

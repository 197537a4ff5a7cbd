// Everything that a place needs, fetched once: the points once a view, and then only each iteration's changes.

import { get } from "../../lib/api.js";
import { hasWebGL } from "../../plots/plotly.js";
import { END, isSegments, LLOYDS_END } from "./url-state.js";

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

/** The recipes whose map has been drawn. Until it has, the usual axes stand in. */
export const mapped = new Set();

function viewOf(place, { recipe_id }) {
  if (place.map && mapped.has(recipe_id)) return { map: true };
  return { axes: place.axes, flat: !hasWebGL || (isSegments(place) ? !place.solid : place.flat) };
}

/** `path` has each known iteration's cost and centroids on these axes. */
const runOf = ({ session, view }) => runs([session.id, view], () => ({ key: Math.random(), path: [], end: Infinity }));

function loadFrame(seen, iteration) {
  const run = runOf(seen);
  const n = Math.min(iteration, run.end);
  return frames([run.key, n], async () => {
    const since = Math.min(run.path.length, n);
    const frame = await get(`sessions/${seen.session.id}/frames/${n}`, { ...seen.view, since });
    for (const step of frame.path) run.path[step.iteration] = step;
    const step = frame.path.at(-1);
    if (step.last) run.end = step.iteration;
    return { ...frame, step };
  });
}

async function loadStep(seen, iteration) {
  const frame = await loadFrame(seen, iteration);
  const isTooFar = iteration === LLOYDS_END && frame.step.stop_reason === "search";
  return isTooFar ? loadFrame(seen, frame.step.iteration - 1) : frame;
}

/** A name that was given before the search does not go with a centroid that the search takes to other rows. */
function namedAt(session, { stop_reason, iteration }) {
  if (stop_reason !== "search" || session.naming !== "before_search") return session;
  return sessions([session, iteration], () => get(`sessions/${session.id}`, { iteration }));
}

/** The session's dataset with its derived columns, each column with its caption. */
function loadTable({ id, dataset_id, derived }) {
  return tables([dataset_id, derived], async () => {
    const dataset = await datasets([dataset_id], () => get(`sessions/${id}/dataset`));
    const parts = derived.length ? [dataset, await get(`sessions/${id}/derived`)] : [dataset];
    const columns = parts.flatMap((part) => part.columns.map((each, i) => ({ ...each, caption: part.captions[i] })));
    return { ...dataset, columns, derivedNames: parts[1]?.columns.map(({ name }) => name) ?? [] };
  });
}

export async function loadPicture(wanted) {
  const session = await sessions([wanted.session], () => get(`sessions/${wanted.session}`));
  const [isStepping, view] = [!isSegments(wanted), viewOf(wanted, session)];
  const seen = { session, view };
  const [dataset, scene, frame] = await Promise.all([
    loadTable(session),
    scenes([session.recipe_id, view], () => get(`sessions/${session.id}/scene`, view)),
    loadStep(seen, isStepping ? wanted.iteration : END),
  ]);
  const { step } = frame;
  const before = isStepping && step.iteration > 0 ? await loadFrame(seen, step.iteration - 1) : null;
  const midway = isStepping && wanted.midway && wanted.iteration === step.iteration && step.stop_reason !== "search";
  return {
    place: isStepping ? { ...wanted, iteration: step.iteration, midway } : wanted,
    session: await namedAt(session, step),
    dataset,
    scene,
    step,
    view,
    run: runOf(seen),
    pictures: frame.pictures,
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
export function lookAhead({ session, view, step }) {
  if (!step.last) loadFrame({ session, view }, step.iteration + 1).catch(() => {});
}

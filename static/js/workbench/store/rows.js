// What the user can do to rows: set them aside, put them back, keep only some, or roll them up.

import { ApiError, get, post } from "../../lib/api.js";
import { changeAndClose, link, settingsOf } from "./actions.js";
import { state, update, waitFor } from "./state.js";

const inOrder = (rows) => [...new Set(rows)].sort((a, b) => a - b);

export function setAside(rows) {
  update({ picked: null });
  return changeAndClose({ exclude_rows: inOrder([...settingsOf(state).exclude_rows, ...rows]) });
}

export function putBack(row) {
  const { exclude_rows, only_rows } = settingsOf(state);
  return changeAndClose({
    exclude_rows: exclude_rows.filter((other) => other !== row),
    only_rows: only_rows.length ? inOrder([...only_rows, row]) : [],
  });
}

export const keepOnly = (rows) => changeAndClose({ only_rows: rows, exclude_rows: [] });

export const putAllBack = () => keepOnly([]);

export function membersOf(cluster) {
  const { session, assigned } = state.picture;
  return waitFor(get(`sessions/${session.id}/members`, { cluster, iteration: assigned?.iteration ?? 0 }));
}

/** What leaves rows out of this run, as a roll-up of them takes it. */
function leavingOut({ dataset, session: { where, exclude_rows, only_rows } }) {
  if (dataset.rollup) return dataset.rollup.asked;
  const derived = where.find(({ column }) => dataset.derivedNames.includes(column));
  if (derived)
    throw new ApiError(`A roll-up cannot filter by the derived column “${derived.column}”. Remove that filter.`);
  const chosen = new Set(only_rows);
  const others = only_rows.length ? [...Array(dataset.n_rows).keys()].filter((row) => !chosen.has(row)) : [];
  return { where_before: where, exclude_before: inOrder([...exclude_rows, ...others]) };
}

/** The same run, with its names, on another roll-up by the same key: as far as that still has the columns. */
async function carriedOver(before, rolled) {
  const { session, dataset } = state.picture;
  const isThere = (name) => rolled.columns.some((each) => each.name === name) || derivedNames.includes(name);
  const isWhole = before.derived.every(({ columns }) =>
    columns.every((name) => dataset.derivedNames.includes(name) || rolled.columns.some((each) => each.name === name)),
  );
  const derivedNames = isWhole ? dataset.derivedNames : [];
  const added = rolled.columns.filter(
    ({ name, selected }) => selected && !dataset.columns.some((each) => each.name === name),
  );
  const kept = (mapping) => Object.fromEntries(Object.entries(mapping).filter(([name]) => isThere(name)));
  const settings = {
    ...before,
    ...(Array.isArray(before.init) && { init: null, scaled: false }),
    ...(rolled.n_rows !== dataset.n_rows && { exclude_rows: [], only_rows: [] }),
    derived: isWhole ? before.derived : [],
    features: [...before.features.filter(isThere), ...added.map(({ name }) => name)],
    where: before.where.filter(({ column }) => isThere(column)),
    log: before.log.filter(isThere),
    no_log: before.no_log.filter(isThere),
    weights: kept(before.weights),
    fill: kept(before.fill),
  };
  const { id } = await post("sessions", { dataset_id: rolled.id, ...settings }, { reuse: true });
  await post(`sessions/${id}/inherited-names`, { session: session.id }).catch(() => {});
  return link({ session: id, iteration: 0, axes: [] });
}

/** Open the file's rows rolled up, or as they are if the settings name no column. */
export async function rollUp(settings) {
  const { dataset, place } = state.picture;
  const { where_before, exclude_before } = settings.by ? leavingOut(state.picture) : {};
  const rolled = await waitFor(post(`datasets/${dataset.id}/rollups`, { where_before, exclude_before, ...settings }));
  const same =
    rolled.per &&
    rolled.per === dataset.per &&
    (await waitFor(carriedOver(settingsOf(state), rolled)).catch(() => null));
  location.assign(same || `datasets/${rolled.id}?view=${place.view}`);
}

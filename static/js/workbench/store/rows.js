// What the user can do to rows: set them aside, put them back, keep only some, or roll them up.

import { get, post } from "../../lib/api.js";
import { changeAndClose, settingsOf } from "./actions.js";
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

/** Open the file's rows rolled up, or as they are if the settings name no column. Filters on those rows come along. */
export async function rollUp(settings) {
  const { dataset, session, place } = state.picture;
  const isOwn = ({ column }) => !dataset.derivedNames.includes(column);
  const where_before = settings.by && (dataset.rollup?.asked.where_before ?? session.where.filter(isOwn));
  const { id } = await waitFor(post(`datasets/${dataset.id}/rollups`, { where_before, ...settings }));
  location.assign(`datasets/${id}?view=${place.view}`);
}

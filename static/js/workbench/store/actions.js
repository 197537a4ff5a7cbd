// What the user can do to a run: go to another place, step, play, and change the settings.

import { get, post, send } from "../../lib/api.js";
import { latest } from "../../lib/async.js";
import { applies } from "../../lib/controls.js";
import { declared } from "../../lib/declared.js";
import { $, report } from "../../lib/dom.js";
import { keepSession, loadPicture, lookAhead } from "./picture.js";
import { state, update, waitFor } from "./state.js";
import { END, isSegments, linkTo, readPlace } from "./url-state.js";

const FIRST_K = 3;

/** The link to what is on screen, or to the same place under a shared key. */
export const link = (changes) => linkTo({ ...state.picture.place, camera: state.camera, ...changes });

/** Ask for another place. The picture changes only when all of it has arrived, and only if it is still wanted. */
export const go = latest(async (current, changes, { replace = false } = {}) => {
  const wanted = { ...state.place, ...changes };
  update({ place: wanted });
  try {
    const picture = await current(waitFor(loadPicture(wanted)));
    report(null);
    update({ place: picture.place, picture });
    if (link() !== location.href) history[replace ? "replaceState" : "pushState"](null, "", link());
    lookAhead(picture);
  } catch (error) {
    update({ place: state.picture?.place ?? wanted, playing: false });
    report(error, () => go(wanted, { replace }));
  }
});

export function moveCamera(camera) {
  update({ camera });
  history.replaceState(null, "", link());
}

export function goTo(iteration, options) {
  update({ playing: false });
  return go({ iteration, midway: iteration === 0 && state.place.halves }, options);
}

export function showView(view, changes) {
  update({ playing: false, editing: false });
  return go({ view, ...changes });
}

export const finish = () => goTo(END);

export function next(options) {
  const { iteration, midway, halves, session } = state.place;
  if (midway) return go({ midway: false }, options);
  if (session === state.picture.session.id && iteration >= state.picture.run.end) return;
  return go({ iteration: iteration + 1, midway: halves }, options);
}

export function back() {
  const { iteration, midway, halves } = state.place;
  update({ playing: false });
  if (halves && !midway && state.picture.step.stop_reason !== "search") return go({ midway: true });
  if (iteration > 0) return go({ iteration: Math.min(iteration, state.picture.run.end) - 1, midway: false });
}

export async function togglePlay() {
  if (state.playing) return update({ playing: false });
  const first = state.picture.ended ? goTo(0) : next({ replace: true });
  update({ playing: true });
  await first;
}

/** The session's settings, with the changes that are on their way. */
export function settingsOf({ picture, draft }) {
  return { ...Object.fromEntries(declared.forms.settings.map(({ name }) => [name, picture.session[name]])), ...draft };
}

/** A column that the place names, unless the table no longer has it. */
const columnOf = ({ dataset }, name) => (dataset.columns.some((each) => each.name === name) ? name : null);
export const outcomeOf = (picture) => columnOf(picture, picture.place.outcome);
export const colourOf = (picture) => (isSegments(picture.place) ? columnOf(picture, picture.place.colour) : null);

/** Whoever follows a link to a sample may change it too: they get a copy of their own. */
export const mayChange = ({ session, dataset }) => session.is_owner || dataset.sample != null;

/** Resolves to whether it worked. */
const startSession = latest(async (current, settings, place) => {
  if (!settings?.features.length) return;
  const { session, dataset } = state.picture;
  try {
    const { id } = session.is_owner ? dataset : await current(post(`samples/${dataset.sample}`));
    const created = await current(waitFor(post("sessions", { dataset_id: id, ...settings })));
    keepSession(created);
    await current(go({ session: created.id, iteration: 0, midway: state.place.halves, ...place }));
    update({ draft: null });
    return true;
  } catch (error) {
    report(error);
    update({ draft: null });
  }
});

/** Start a session that differs from this one by `changes`. The old one stays, so Back undoes it. */
export function change(changes, place = {}) {
  update({ draft: { ...state.draft, ...changes, ...(changes.init && { scaled: false }) }, playing: false });
  const [settings, isReshaped] = [settingsOf(state), "features" in state.draft];
  if (Array.isArray(settings.init) && !changes.init && (isReshaped || "k" in state.draft)) settings.init = "k-means++";
  for (const setting of declared.forms.settings) if (!applies(setting, settings)) settings[setting.name] = null;
  // A lesson's line is no longer true of other settings, but the plot must not move under a hand that is placing.
  const view = { ...(state.editing ? { flat: true } : { sample: "" }), ...(isReshaped && { axes: [] }) };
  return startSession(settings, { ...view, ...place });
}

/** As `change`, from a dialog, which stays open with the reason if the change is refused. */
export async function changeAndClose(changes) {
  if (await change(changes)) $("dialog").close();
}

/** Change the session's names or its link, and show the result. */
export async function amend({ id }, method, path, body) {
  const session = await send(method, `sessions/${id}${path}`, body);
  keepSession(session);
  await go({}, { replace: true });
  return session;
}

/** A new table opens with a few clusters: fewer, if it has too few rows that differ. */
async function firstSession(dataset_id, settings) {
  for (let k = FIRST_K; ; k--) {
    try {
      return await post("sessions", { dataset_id, k, ...settings });
    } catch (error) {
      if (error.status !== 422 || k === 1) throw error;
    }
  }
}

/** Open what the URL names: a session, a dataset's latest session, or a sample. */
export const open = latest(async (current) => {
  const place = readPlace();
  const [kind, name] = location.pathname.split("/").slice(-2);
  startSession(null); // supersedes any that is being made
  update({ playing: false, editing: false, draft: null, camera: state.camera || place.camera });
  const listing = get("samples").then((samples) => update({ samples }));
  if (kind === "samples") {
    const [dataset] = await current(Promise.all([post(`samples/${name}`), listing]));
    const { id } = await current(firstSession(dataset.id, state.samples.find((sample) => sample.name === name).start));
    Object.assign(place, { session: id, sample: name });
  } else if (kind === "datasets") {
    const [newest] = await current(get(`datasets/${name}/sessions`));
    place.session = (newest ?? (await current(firstSession(name)))).id;
  }
  await Promise.all([go(place, { replace: true }), listing]);
});

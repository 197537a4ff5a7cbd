// What the user can do to a run: go to another place, step, play, and change the settings.

import { get, post, send } from "../../lib/api.js";
import { latest, postponed, queue } from "../../lib/async.js";
import { applies } from "../../lib/controls.js";
import { declared } from "../../lib/declared.js";
import { $, report } from "../../lib/dom.js";
import { lastOpen } from "../../lib/runs.js";
import { retry } from "./loads.js";
import { keepSession, loadPicture, lookAhead } from "./picture.js";
import { state, update, waitFor } from "./state.js";
import { END, isSegments, LLOYDS_END, linkTo, readPlace } from "./url-state.js";

const FIRST_K = 3;
const SAVE_MILLISECONDS = 400;
const inTurn = queue();

/** The link to what is on screen, or to the same place under a shared key. */
export const link = (changes) => linkTo({ ...state.picture.place, camera: state.camera, ...changes });

const saving = postponed(SAVE_MILLISECONDS);

/** Put the place in the address bar and, so that the file reopens there, on the server. */
function record(how) {
  const { session } = state.picture;
  if (link() !== location.href) history[how](null, "", link());
  const place = location.search;
  if (session.is_owner) saving.soon(() => send("PATCH", `sessions/${session.id}`, { place }).catch(() => {}));
}

export function fail(error, retry) {
  update({ n_failures: state.n_failures + 1 });
  report(error, retry);
}

/**
 * Ask for another place. The picture changes only when all of it has arrived, and only if it is still wanted.
 * Resolves to whether it has.
 */
export const go = latest(async (current, changes, { replace = false } = {}) => {
  const wanted = { ...state.place, ...changes };
  if (wanted.session !== state.place?.session) saving.now();
  update({ place: wanted });
  try {
    const picture = await current(waitFor(loadPicture(wanted)));
    report(null);
    update({ place: picture.place, picture });
    record(replace ? "replaceState" : "pushState");
    lookAhead(picture);
    return true;
  } catch (error) {
    update({ place: state.picture?.place ?? wanted, playing: false });
    if (!state.picture) throw error;
    fail(error, () => go(wanted, { replace }));
  }
});

export function moveCamera(camera) {
  update({ camera });
  record("replaceState");
}

export function goTo(iteration, options) {
  update({ playing: false });
  return go({ iteration, midway: iteration === 0 && state.place.halves }, options);
}

export function showView(view, changes) {
  update({ playing: false, editing: false });
  return go({ view, ...changes });
}

export function finish() {
  if (state.run?.status === "cancelled") retry("run");
  if (!state.picture.step.stop_reason || state.place.midway) return goTo(LLOYDS_END);
}

export const search = () =>
  state.picture.session.search === "none" ? change({ search: "quick" }, { iteration: END }) : goTo(END);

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
  update({ playing: "starting" });
  const { step, place } = state.picture;
  const isAtEnd = step.stop_reason && !place.midway;
  const hasBegun = await (isAtEnd ? go({ iteration: 0, midway: place.halves }) : next({ replace: true }));
  if (state.playing) update({ playing: Boolean(hasBegun) });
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

/** The session whose names go on to the next: the last on screen in which someone gave names, or else that had any. */
let named = null;

/** A run that was made before opens where it was left. Resolves to whether it worked. */
const startSession = latest(async (current, settings, place, options) => {
  if (!settings?.features.length) return;
  const { session, dataset } = state.picture;
  try {
    await current(saving.now());
    const { id } = session.is_owner ? dataset : await current(post(`samples/${dataset.sample}`));
    const found = await current(waitFor(post("sessions", { dataset_id: id, ...settings }, { reuse: true })));
    keepSession(found);
    const { iteration } = found.id === session.id ? state.place : readPlace(found.place);
    const midway = iteration === 0 && state.place.halves;
    const { naming } = state.picture.session;
    if (session.is_owner && naming && (naming !== "inherited" || !named)) named = session;
    const isShown = await current(go({ session: found.id, iteration, midway, ...place }, options));
    update({ draft: null });
    if (isShown && ["", "inherited"].includes(found.naming) && named?.dataset_id === id) {
      amend(found, "POST", "/inherited-names", { session: named.id }).catch(() => {});
    }
    return isShown;
  } catch (error) {
    update({ draft: null });
    fail(error);
  }
});

/** Equal settings open the same run, so features keep the table's order. */
function inTableOrder(features) {
  const places = new Map(state.picture.dataset.columns.map(({ name }, place) => [name, place]));
  return features.toSorted((a, b) => (places.get(a) ?? places.size) - (places.get(b) ?? places.size));
}

/** Open the run that differs from this one by `changes`. The old one stays, so Back undoes it. */
export function change(changes, place = {}, options = {}) {
  update({ draft: { ...state.draft, ...(changes.init && { scaled: false }), ...changes }, playing: false });
  const [settings, changed] = [settingsOf(state), Object.keys(state.draft)];
  const isReshaped = changed.includes("features");
  // Centroids in the scaled space mean nothing once the rows are prepared another way.
  const isMoot =
    isReshaped ||
    settings.k !== settings.init.length ||
    (settings.scaled && changed.some((name) => declared.preparation.includes(name)));
  if (Array.isArray(settings.init) && isMoot) Object.assign(settings, { init: "k-means++", scaled: false });
  if (isReshaped) settings.features = inTableOrder(settings.features);
  for (const setting of declared.forms.settings) if (!applies(setting, settings)) settings[setting.name] = null;
  // A lesson's line is no longer true of other settings, but the plot must not move under a hand that is placing.
  const view = { ...(state.editing ? { flat: true } : { sample: "" }), ...(isReshaped && { axes: [] }) };
  return startSession(settings, { ...view, ...place }, options);
}

/** As `change`, from a dialog, which stays open with the reason if the change is refused. */
export async function changeAndClose(changes) {
  if (await change(changes)) $("dialog").close();
}

/** Change a session's names or its link, and show the result. Changes reach the server in the order they were made. */
export const amend = ({ id }, method, path, body) =>
  inTurn(async () => {
    keepSession(await send(method, `sessions/${id}${path}`, body));
    await go({}, { replace: true });
  });

/** A new table opens with a few clusters: fewer, if it has too few rows that differ. */
async function firstSession(dataset_id, settings) {
  for (let k = FIRST_K; ; k--) {
    try {
      return await post("sessions", { dataset_id, k, ...settings }, { reuse: true });
    } catch (error) {
      if (error.status !== 422 || k === 1) throw error;
    }
  }
}

/** Open what the URL names: a session, a sample, or a dataset where it was left. */
export const open = latest(async (current) => {
  const [kind, name] = location.pathname.split("/").slice(-2);
  let place = { session: name, ...readPlace(location.search) };
  startSession(null); // supersedes any that is being made
  update({ playing: false, editing: false, draft: null });
  const listing = get("samples").then((samples) => update({ samples }));
  if (kind === "samples") {
    const [dataset] = await current(Promise.all([post(`samples/${name}`), listing]));
    const { id } = await current(firstSession(dataset.id, state.samples.find((sample) => sample.name === name).start));
    Object.assign(place, { session: id, sample: name });
  } else if (kind === "datasets") {
    const run = lastOpen(await current(get(`datasets/${name}/sessions`))) ?? (await current(firstSession(name)));
    place = { session: run.id, ...readPlace(location.search || run.place) };
  }
  update({ camera: place.camera });
  await Promise.all([go(place, { replace: true }), listing]);
});

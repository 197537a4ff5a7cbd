// Keeping a part of the state in step with the server. `requestOf(state)` says what is wanted, or nothing.

import { get, isActive, post, send } from "../../lib/api.js";
import { latest, queue, sleep } from "../../lib/async.js";
import { state, update, watch } from "./state.js";

/**
 * Keep `state[name]` as the `value` of a request `{ path, query }`, or its `error`. A request's other fields only
 * say when to ask again. Until the answer comes, the old one stays, with `busy`.
 */
export function keepLoaded(name, requestOf, pause = 0) {
  const load = latest(async (current) => {
    const request = requestOf(state);
    update({ [name]: request ? { ...state[name], busy: true } : null });
    if (!request) return;
    await current(sleep(pause));
    const answer = get(request.path, request.query).then(
      (value) => ({ value }),
      ({ message }) => ({ error: message }),
    );
    update({ [name]: await current(answer) });
  });
  watch([(state) => JSON.stringify(requestOf(state) || null)], load);
}

/**
 * Keep `state[name]` as the job that a request `{ path, body, query }` starts for the session on screen, or for its own
 * `session`. Sessions with the same `key` share it. A job that is no longer wanted is forgotten. One that the user has
 * cancelled stays so, even through a reload, until it is retried.
 */
export function keepJob(name, requestOf) {
  const inTurn = queue();
  let forget = null;
  let retried;
  const replace = async (request, session, isRunning) => {
    if (isRunning) await forget?.().catch(() => {});
    const query = { keep: false, restart: retried !== state.retries[name], ...request?.query };
    retried = state.retries[name];
    const job = request ? await post(`sessions/${session}/${request.path}`, request.body, query) : null;
    const mayForget = isActive(job) && state.picture.session.is_owner;
    forget = mayForget ? () => send("DELETE", `jobs/${job.id}`, {}, { forget: true }) : null;
    return job;
  };
  const follow = latest(async (current) => {
    const [request, before] = [requestOf(state), state[name]];
    const session = request?.session ?? state.picture.session.id;
    update({ [name]: request ? { status: "queued" } : null });
    try {
      update({ [name]: await current(inTurn(() => replace(request, session, isActive(before)))) });
      for (let pause = 40; isActive(state[name]); pause = Math.min(pause * 1.5, 400)) {
        await current(sleep(pause));
        update({ [name]: await current(get(`jobs/${state[name].id}`, { session })) });
      }
    } catch (error) {
      update({ [name]: { status: "failed", error: error.message } });
    }
  });
  const identity = (request) => JSON.stringify(request ? { key: state.picture.session.id, ...request } : null);
  watch([(state) => identity(requestOf(state)), `retries.${name}`], follow);
}

export const retry = (name) => update({ retries: { ...state.retries, [name]: {} } });

export const stop = (name) => state[name].id && send("DELETE", `jobs/${state[name].id}`);

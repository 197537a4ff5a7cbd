// Parts of a panel: each shows one thing that is kept loaded, or one job.

import { isActive } from "../../lib/api.js";
import { failure, fill, h, progress, quietButton } from "../../lib/dom.js";
import { number } from "../../lib/format.js";
import { eraseDetached } from "../../plots/plotly.js";
import { keepLoaded, retry } from "../store/loads.js";
import { state, update, watch } from "../store/state.js";

/** Change what is chosen within the tabs. */
export const pick = (changes) => update({ panel: { ...state.panel, ...changes } });

/** A request about the panel's subject. Charts hold the clusters' names, so a new name asks again. */
export function about(path, query) {
  const { session, step } = state.subject;
  return {
    path: `sessions/${session.id}/${path}`,
    query: { iteration: step.iteration, ...query },
    names: session.cluster_names,
  };
}

function refill(element, content) {
  const focused = element.contains(document.activeElement) && document.activeElement.ariaLabel;
  fill(element, content);
  if (focused) element.querySelector(`[aria-label="${CSS.escape(focused)}"]`)?.focus();
  eraseDetached();
}

/** While `tab` is open, load what `requestOf(state)` names as `state[name]`, and show `draw(value, clusterNames)`. */
export function part(tab, name, requestOf, draw) {
  const element = h("div.stack");
  keepLoaded(name, (state) => state.subject?.tab === tab && requestOf(state));
  watch([(state) => Boolean(state[name]?.busy)], (ariaBusy) => Object.assign(element, { ariaBusy }));
  watch([`${name}.value`, `${name}.error`], (value, error) =>
    refill(
      element,
      error ? failure(error) : value ? draw(value, state.subject.session.cluster_names) : progress("Loading"),
    ),
  );
  return element;
}

/** The progress of the job `state[name]`, and then `draw(result, clusterNames)`. While there is none, `idle`. */
export function jobPart(name, label, draw, idle) {
  const [element, bar] = [h("div.stack"), progress(label)];
  const content = (job) => {
    if (!job) return idle;
    if (isActive(job)) return h("div.row", h("small", label), bar);
    if (job.status === "done") return draw(job.result, state.subject.session.cluster_names);
    return failure(
      job.error ?? "This was cancelled. ",
      quietButton("Try again", () => retry(name)),
    );
  };
  watch([`${name}.progress`], bar.show);
  watch([`${name}.status`, "subject"], () => refill(element, content(state[name])));
  return element;
}

export const sampled = (n_sampled) => (n_sampled ? ` From a sample of ${number(n_sampled)} rows.` : "");

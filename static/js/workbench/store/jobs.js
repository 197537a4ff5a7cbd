// Every job that the page starts, and when.

import { fail, go } from "./actions.js";
import { keepJob } from "./loads.js";
import { mapped } from "./picture.js";
import { state, watch } from "./state.js";
import { ELBOW_OPTIONS } from "./url-state.js";

export function startJobs() {
  keepJob("elbow", ({ picture: { session, place } }) => ({
    key: [session.recipe_id, session.seed],
    path: "elbow",
    body: {
      ...Object.fromEntries(ELBOW_OPTIONS.map(({ name }) => [name, place[name]])),
      gap: place.measure === "gap",
      extend_to: place.extend_to,
    },
  }));
  // It runs while the user steps, and tells the scrubber how long the run is.
  keepJob("run", ({ place: { session } }) => ({ key: session, session, path: "finish" }));

  keepJob(
    "map",
    ({ picture: { session, place, view } }) =>
      place.map && !view.map && { key: session.recipe_id, path: "map", query: { restart: true } },
  );
  watch(["map.status"], (status) => {
    if (status === "done") mapped.add(state.picture.session.recipe_id);
    if (status === "done" || status === "cancelled") go({ map: status === "done" }, { replace: true });
    if (status === "failed")
      go({ map: false }, { replace: true }).then(fail.bind(null, new Error(state.map.error), null));
  });

  const inTab = (tab, { subject, picture }) => subject?.tab === tab && subject.session.id === picture.session.id;
  const about = (path, { subject }) => ({ path, query: { iteration: subject.step.iteration } });
  keepJob("starts", (state) => inTab("starts", state) && state.picture.place.tab === "starts" && { path: "starts" });
  keepJob("stability", (state) => inTab("quality", state) && about("stability", state));
  keepJob(
    "proof",
    (state) => inTab("quality", state) && state.panel.proving === state.subject && about("proof", state),
  );
}

// Every job that the page starts, and when.

import { keepJob } from "./loads.js";
import { ELBOW_OPTIONS } from "./url-state.js";

export function startJobs() {
  keepJob("elbow", ({ picture: { session, place } }) => ({
    key: [session.recipe_id, session.seed],
    path: "elbow",
    body: { ...Object.fromEntries(ELBOW_OPTIONS.map(({ name }) => [name, place[name]])), gap: place.measure === "gap" },
  }));
  // It runs while the user steps. If they move on, nothing is kept, so that coming back gives the whole search.
  keepJob(
    "search",
    ({ picture }) => picture.session.search === "thorough" && { path: "finish", cancel: { forget: true } },
  );

  const inTab = (tab, { subject, picture }) => subject?.tab === tab && subject.session.id === picture.session.id;
  const about = (path, { subject }) => ({ path, query: { iteration: subject.step.iteration } });
  keepJob("starts", (state) => inTab("starts", state) && { path: "starts" });
  keepJob("stability", (state) => inTab("quality", state) && about("stability", state));
  keepJob(
    "proof",
    (state) => inTab("quality", state) && state.panel.proving === state.subject && about("proof", state),
  );
}

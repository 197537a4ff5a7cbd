// A place is everything that the URL holds, so Back, reload and a shared link all open on the same picture.

import { declared } from "../../lib/declared.js";

export const ELBOW_OPTIONS = declared.forms.elbow.filter(({ label }) => label);

const DEFAULTS = {
  view: "steps", // or "segments", which shows the finished run whatever the iteration
  iteration: 0,
  halves: false, // stepping by halves
  midway: false, // the centroids have moved, and the rows have not yet followed
  flat: false, // two axes, not three
  solid: false, // three axes among the segments, where two are usual
  map: false, // t-SNE, in place of the axes
  axes: [],
  camera: "",
  tab: "",
  outcome: "",
  colour: "", // a column, in place of the clusters
  sample: "", // the sample or lesson whose line is shown
  measure: "cost",
  log: false,
  extend_to: null,
  ...Object.fromEntries(ELBOW_OPTIONS.map((setting) => [setting.name, setting.default])),
};

export const END = 1e9; // past the end, the server answers with the last iteration

export const LLOYDS_END = END - 1; // the last iteration but for the search's

export const isSegments = (place) => place.view === "segments";

export function readPlace(search) {
  const query = new URLSearchParams(search);
  const read = (name, usual) => {
    if (Array.isArray(usual)) return query.getAll(name);
    if (typeof usual === "boolean") return query.has(name);
    if (typeof usual === "string") return query.get(name) ?? usual;
    return Math.max(0, Number.parseInt(query.get(name), 10)) || usual;
  };
  const entries = Object.entries(DEFAULTS).map(([name, usual]) => [name, read(name, usual)]);
  return Object.fromEntries(entries);
}

export function linkTo(place) {
  const url = new URL(`sessions/${place.session}`, document.baseURI);
  for (const [name, usual] of Object.entries(DEFAULTS)) {
    if ((place[name] ?? usual) === usual) continue;
    for (const value of [place[name]].flat()) url.searchParams.append(name, value === true ? 1 : value);
  }
  return url.href;
}

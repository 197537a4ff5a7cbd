// One state object. Events change it through update(), and whatever depends on a part of it says so through watch().

export const state = {
  place: null, // what the user has asked to see, as url-state.js defines it
  picture: null, // what is on screen: a place with everything that was loaded for it, swapped whole
  painted: null, // the picture on which the scatter has come to rest
  camera: "",
  n_waiting: 0,
  n_failures: 0, // when it rises, controls go back to what is drawn
  playing: false,
  editing: false, // placing centroids by hand
  draft: null, // changes to the settings that have no session yet
  samples: [],
  dismissed: [], // notices that the user has closed
  picker: { find: "", onlyChosen: false, n_pages: 1 },
  picked: null, // the row that was clicked
  allCards: false,
  panelInView: false,
  subject: null, // the tab, session and step that the panel describes
  panel: {}, // what the user has chosen within the tabs
  retries: {},
  // loads.js adds an entry for each thing that it keeps loaded.
};

const watchers = [];

/**
 * Call `react` with some parts of the state: now, and whenever one of them has changed. A part is a path, such as
 * "picture.session.id", or a function of the state.
 */
export function watch(parts, react) {
  const readers = parts.map((part) =>
    part.split ? () => part.split(".").reduce((at, key) => at?.[key], state) : part,
  );
  let seen;
  const check = () => {
    const values = readers.map((read) => read(state));
    if (seen && values.every((value, i) => value === seen[i])) return;
    seen = values;
    react(...values);
  };
  watchers.push(check);
  check();
}

export function update(changes) {
  Object.assign(state, changes);
  for (const check of watchers) check();
}

const PATIENCE_MILLISECONDS = 200;

/** Show that the page is waiting, if `work` takes long enough for anyone to notice. */
export async function waitFor(work) {
  let isShown = false;
  const timer = setTimeout(() => {
    isShown = true;
    update({ n_waiting: state.n_waiting + 1 });
  }, PATIENCE_MILLISECONDS);
  try {
    return await work;
  } finally {
    clearTimeout(timer);
    if (isShown) update({ n_waiting: state.n_waiting - 1 });
  }
}

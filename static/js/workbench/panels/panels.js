// The tabs under each view. A panel describes the iteration on screen, and is loaded only while it can be seen.

import { assignForm } from "../../lib/assign-form.js";
import { latest, sleep } from "../../lib/async.js";
import { declared } from "../../lib/declared.js";
import { $, fill, h } from "../../lib/dom.js";
import { go } from "../store/actions.js";
import { state, update, watch } from "../store/state.js";
import { isSegments } from "../store/url-state.js";
import { comparePanel } from "./compare.js";
import { distancesPanel } from "./distances.js";
import { profilesPanel } from "./profiles.js";
import { qualityPanel } from "./quality.js";
import { rowsPanel } from "./rows.js";
import { startsPanel } from "./starts.js";

const SETTLE_MILLISECONDS = 200;
const PANELS = {
  profiles: { title: "Profiles", build: profilesPanel },
  rows: { title: "Rows", build: rowsPanel },
  quality: { title: "Quality", build: qualityPanel },
  compare: { title: "Compare", build: comparePanel },
  assign: { title: "Assign a new file", build: assignPanel },
  distances: { title: "Distances", build: distancesPanel, inSteps: true, maxRows: declared.max_distance_rows },
  starts: { title: "Compare starts", build: startsPanel, inSteps: true },
};
const NAMES = Object.keys(PANELS);

function assignPanel() {
  const element = h("div");
  watch(["picture.session.id"], (id) => fill(element, assignForm(id)));
  return element;
}

const tabsOf = ({ place, scene }) =>
  NAMES.filter((name) => isSegments(place) !== Boolean(PANELS[name].inSteps) && !(scene.n_rows > PANELS[name].maxRows));
const tabOf = (picture) => tabsOf(picture).find((name) => name === picture.place.tab) ?? tabsOf(picture)[0];

function isUpToDate({ subject, picture }) {
  if (subject?.tab !== tabOf(picture) || subject.session !== picture.session) return false;
  return subject.tab === "starts" || subject.step === picture.step;
}

/** The panel follows the picture once that has stayed for a moment. Pages and filters do not outlast their session. */
const follow = latest(async (current, isDue, picture) => {
  if (!isDue) return;
  const { session, step, dataset } = picture;
  await current(sleep(state.subject?.tab === tabOf(picture) ? SETTLE_MILLISECONDS : 0));
  const panel =
    state.subject?.session.id === session.id
      ? state.panel
      : { ...state.panel, offset: 0, rows: { left_out: state.panel.rows?.left_out, search: state.panel.rows?.search } };
  update({ subject: { tab: tabOf(picture), session, step, dataset, width: $("panel").clientWidth }, panel });
});

function tabButton(name) {
  const onkeydown = (event) => {
    const names = tabsOf(state.picture);
    const move = { ArrowLeft: names.length - 1, ArrowRight: 1 }[event.key];
    if (!move) return;
    event.preventDefault();
    const neighbour = $(`tab-${names[(names.indexOf(name) + move) % names.length]}`);
    neighbour.focus();
    neighbour.click();
  };
  const onclick = () => go({ tab: name }, { replace: true });
  return h(
    "button",
    { id: `tab-${name}`, role: "tab", "aria-controls": "panel", onclick, onkeydown },
    PANELS[name].title,
  );
}

function drawTabs(name) {
  for (const tab of $("tabs").children) {
    tab.ariaSelected = tab.id === `tab-${name}`;
    tab.hidden = !tabsOf(state.picture).some((other) => tab.id === `tab-${other}`);
    tab.tabIndex = tab.id === `tab-${name}` ? 0 : -1;
  }
  $("panel").setAttribute("aria-labelledby", `tab-${name}`);
}

export function setUpPanels() {
  fill($("tabs"), NAMES.map(tabButton));
  new IntersectionObserver((entries) => update({ panelInView: entries.at(-1).isIntersecting })).observe($("panel"));
  const contents = Object.fromEntries(NAMES.map((name) => [name, PANELS[name].build()]));
  watch([({ picture }) => tabOf(picture), "picture.scene"], drawTabs);
  watch(["subject.tab"], (tab) => fill($("panel"), contents[tab]));
  watch([(state) => !isUpToDate(state)], (ariaBusy) => Object.assign($("panel"), { ariaBusy }));
  watch([(state) => !isUpToDate(state) && state.panelInView && !state.playing, "picture"], follow);
}

// The tabs under the clusters. A panel describes the iteration on screen, and is loaded only while it can be seen.

import { assignForm } from "../../lib/assign-form.js";
import { latest, sleep } from "../../lib/async.js";
import { $, fill, h, quietButton } from "../../lib/dom.js";
import { finish, go } from "../store/actions.js";
import { state, update, watch } from "../store/state.js";
import { comparePanel } from "./compare.js";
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
  starts: { title: "Compare starts", build: startsPanel, wholeRun: true },
  assign: { title: "Assign a new file", build: assignPanel, wholeRun: true },
};
const NAMES = Object.keys(PANELS);

function assignPanel() {
  const element = h("div");
  watch(["picture.session.id"], (id) => fill(element, assignForm(id)));
  return element;
}

const tabOf = ({ place }) => (NAMES.includes(place.tab) ? place.tab : NAMES[0]);

function isUpToDate({ subject, picture }) {
  if (subject?.tab !== tabOf(picture) || subject.session !== picture.session) return false;
  return PANELS[subject.tab].wholeRun || subject.step === picture.step;
}

/** The panel follows the picture once that has stayed for a moment. Pages and filters do not outlast their session. */
const follow = latest(async (current, isDue, picture) => {
  if (!isDue) return;
  const { session, step, dataset } = picture;
  await current(sleep(state.subject?.tab === tabOf(picture) ? SETTLE_MILLISECONDS : 0));
  const panel = state.subject?.session.id === session.id ? state.panel : { ...state.panel, offset: 0, rows: {} };
  update({ subject: { tab: tabOf(picture), session, step, dataset, width: $("panel").clientWidth }, panel });
});

function tabButton(name, i) {
  const onkeydown = (event) => {
    const move = { ArrowLeft: NAMES.length - 1, ArrowRight: 1 }[event.key];
    if (!move) return;
    event.preventDefault();
    const neighbour = $("tabs").children[(i + move) % NAMES.length];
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

function drawTabs(name, step) {
  for (const tab of $("tabs").children) {
    tab.ariaSelected = tab.id === `tab-${name}`;
    tab.tabIndex = tab.id === `tab-${name}` ? 0 : -1;
  }
  $("panel").setAttribute("aria-labelledby", `tab-${name}`);
  const note = [`Iteration ${step.iteration}: the run has not finished. `, quietButton("Finish it", finish)];
  fill($("panel-note"), note).hidden = PANELS[name].wholeRun || step.last;
}

export function setUpPanels() {
  fill($("tabs"), NAMES.map(tabButton));
  new IntersectionObserver((entries) => update({ panelInView: entries.at(-1).isIntersecting })).observe($("panel"));
  const contents = Object.fromEntries(NAMES.map((name) => [name, PANELS[name].build()]));
  watch([({ picture }) => tabOf(picture), "picture.step"], drawTabs);
  watch(["subject.tab"], (tab) => fill($("panel"), contents[tab]));
  watch([(state) => !isUpToDate(state)], (ariaBusy) => Object.assign($("panel"), { ariaBusy }));
  watch([(state) => !isUpToDate(state) && state.panelInView && !state.playing, "picture"], follow);
}

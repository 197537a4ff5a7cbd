// The workbench: open what the URL names and, once there is a picture, set up all that depends on the state.

import { $, fill, h, report } from "../lib/dom.js";
import { setUpPanels } from "./panels/panels.js";
import { open } from "./store/actions.js";
import { startJobs } from "./store/jobs.js";
import { state, waitFor, watch } from "./store/state.js";
import { isSegments } from "./store/url-state.js";
import { setUpEditor } from "./views/centroid-editor.js";
import { setUpClusters } from "./views/clusters.js";
import { setUpColumns } from "./views/columns.js";
import { setUpElbow } from "./views/elbow.js";
import { setUpMasthead } from "./views/masthead.js";
import { setUpNotices } from "./views/notices.js";
import { setUpPicked } from "./views/picked-row.js";
import { setUpPlayer } from "./views/player.js";
import { setUpScatter } from "./views/scatter-view.js";
import { setUpSettings } from "./views/settings.js";

// The scatter comes first, so that it is drawn before the rest gives Plotly a new layout to wait for.
const VIEWS = [setUpScatter, setUpPlayer, setUpEditor, setUpSettings, setUpColumns, setUpElbow, setUpMasthead];

watch([({ n_waiting }) => n_waiting > 0], (isWaiting) => $("waiting")?.toggleAttribute("hidden", !isWaiting));
// Before any view draws, so that each finds the size that it will have.
watch([({ picture }) => picture && isSegments(picture.place)], (isOn) => {
  $("workbench").dataset.view = isOn ? "segments" : "steps";
  for (const button of $("views").children) button.ariaPressed = button.value === $("workbench").dataset.view;
});
watch([({ picture }) => picture != null], (isOpen) => {
  $("workbench").inert = !isOpen;
  if (isOpen) for (const setUp of [startJobs, ...VIEWS, setUpNotices, setUpClusters, setUpPicked, setUpPanels]) setUp();
});

/** With nothing to draw, the reason takes the page's place. */
function refuse(error) {
  if (state.picture || error.status !== 404) return report(error, load);
  $("title").textContent = "Not found";
  const reason = Object.assign(fill($("alert"), error.message), { hidden: false });
  $("workbench").replaceWith(
    h(
      "main.narrow.card.stack",
      h("h2", "This link does not open"),
      reason,
      h("a", { href: "./" }, "Go to the start page"),
    ),
  );
}

const load = () => waitFor(open()).catch(refuse);
addEventListener("popstate", load);
load();

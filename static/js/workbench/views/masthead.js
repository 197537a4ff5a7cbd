// The bar at the top: the file and how it was read, sharing, and downloads.

import { get, post } from "../../lib/api.js";
import { $, h, openDialog } from "../../lib/dom.js";
import { counted } from "../../lib/format.js";
import { readingForm, readingReport } from "../../lib/reading-form.js";
import { runningList } from "../../lib/running.js";
import { runList } from "../../lib/runs.js";
import { showDownloads } from "../dialogs/downloads.js";
import { showSharing } from "../dialogs/sharing.js";
import { showView } from "../store/actions.js";
import { state, waitFor, watch } from "../store/state.js";

async function showReading() {
  const { dataset, session } = state.picture;
  const columns =
    dataset.per && session.is_owner
      ? await get(`datasets/${dataset.id}/columns`)
      : dataset.columns.filter(({ origin }) => !origin);
  const readAgain = async (options) => {
    const { id } = await waitFor(post(`datasets/${dataset.id}/readings`, options, { replace: true }));
    location.replace(`datasets/${id}`);
  };
  const form = readingForm(dataset.options, { ...dataset, columns }, readAgain);
  for (const element of form.elements) element.disabled = !session.is_owner;
  openDialog(
    `How ${dataset.name} was read`,
    readingReport({ ...dataset, columns, n_rows: dataset.rollup?.n_rows ?? dataset.n_rows }),
    form,
  );
}

async function showRuns() {
  const { dataset, session } = state.picture;
  openDialog("Runs", h("div", await runList(dataset.id, showRuns, session.id)), runningList());
}

export function setUpMasthead() {
  $("runs").onclick = showRuns;
  watch(["picture.session.is_owner"], (isOwner) => $("runs").toggleAttribute("hidden", !isOwner));
  $("reading").onclick = showReading;
  $("share").onclick = showSharing;
  $("download").onclick = () => showDownloads(state.picture);
  $("views").onclick = ({ target }) => target.value && showView(target.value);
  watch(["picture.dataset"], drawTitle);
}

function drawTitle(dataset) {
  const { n_left_out } = dataset.reading;
  document.title = `${dataset.name} · Lloydlab`;
  $("title").textContent = $("title").title = dataset.name;
  const leftOut = n_left_out ? ` · ${counted(n_left_out, "line")} left out` : "";
  $("reading").textContent =
    `${counted(dataset.n_rows, "row")}${dataset.per ? `, one for each ${dataset.per}` : leftOut} · how it was read`;
  $("reading").hidden = $("views").hidden = $("handing-on").hidden = false;
}

// The bar at the top: the file and how it was read, sharing, and downloads.

import { get, post } from "../../lib/api.js";
import { $, copyable, h, openDialog } from "../../lib/dom.js";
import { counted } from "../../lib/format.js";
import { readingForm, readingReport } from "../../lib/reading-form.js";
import { showDownloads } from "../dialogs/downloads.js";
import { amend, link, showView } from "../store/actions.js";
import { state, waitFor, watch } from "../store/state.js";

async function showReading() {
  const { dataset, session } = state.picture;
  const columns = dataset.per && session.is_owner ? await get(`datasets/${dataset.id}/columns`) : dataset.fileColumns;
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

function showSharing() {
  const { dataset, session } = state.picture;
  const act = (method) => () => amend(session, method, "/share").then(showSharing);
  const reveals = h(
    "p",
    `Anyone who has the link and can reach this server can see and download all ${counted(dataset.n_rows, "row")} of `,
    h("strong", dataset.name),
    ", in every column, selected or not. They step through this run on their own, and can change nothing.",
  );
  const key = session.is_owner && !dataset.sample ? session.share : session.id;
  const make = h("button.primary", { onclick: act("POST") }, "Make a link");
  const revoke = key === session.share && h("p", h("button", { onclick: act("DELETE") }, "Revoke the link"));
  const line = dataset.sample ? h("p", "This is a bundled sample, so its link opens for anyone.") : reveals;
  openDialog("Share", line, key ? [copyable("Link", link({ session: key })), revoke] : h("p", make));
}

export function setUpMasthead() {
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

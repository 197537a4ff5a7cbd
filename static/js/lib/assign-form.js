// Giving the rows of a new file to clusters that were found before: a session's, or a saved model's.

import { upload, uploadForJson } from "./api.js";
import { latest } from "./async.js";
import { labelled } from "./controls.js";
import { failure, fill, h, progress, table } from "./dom.js";
import { counted, number, percent } from "./format.js";
import { named } from "./palette.js";
import { readingForm } from "./reading-form.js";

function outcome({ n_rows, n_far, clusters, warnings }, fields) {
  const names = clusters.map(({ name }) => name);
  const shares = (c) => [c.share, c.original_share].map(percent);
  const rows = clusters.map((c) => [named(names, c.cluster), number(c.size), ...shares(c), number(c.n_far)]);
  const download = async () => {
    const href = URL.createObjectURL(await upload("assignments.csv", fields));
    h("a", { href, download: `${fields.file.name.replace(/\.\w+$/, "")}-clusters.csv` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  return [
    h(
      "p",
      `${counted(n_rows, "row")} assigned. Far from every centroid, and flagged in the download: ${number(n_far)}.`,
    ),
    warnings.map((warning) => h("p.note.caution", warning)),
    table("Shares", ["Cluster", "Rows", "Share now", "Share before", "Far rows"], rows),
    h("p", h("button.primary", { onclick: download }, "Download with clusters")),
  ];
}

/** Without a session, the form asks for a saved model. */
export function assignForm(session_id) {
  const answer = h("div.stack", { ariaLive: "polite" });
  const chooser = (accept) => h("input", { type: "file", accept, onchange: () => assign({}) });
  const [model, file] = [chooser(".json"), chooser("")];
  const assign = latest(async (current, options) => {
    const fields = { ...options, session_id, model: model.files[0], file: file.files[0] };
    if (!fields.file || !(session_id || fields.model)) return;
    const bar = progress("Uploading");
    const reading = h("details", h("summary", "Say how to read it"), readingForm(options, null, assign));
    fill(answer, bar);
    try {
      fill(answer, outcome(await current(uploadForJson("assignments", fields, bar.show)), fields), reading);
    } catch (error) {
      fill(answer, failure(error.message), reading);
    }
  });
  const hint =
    "Each row goes to its nearest centroid, prepared as the first file was. Columns are matched by name, and nothing is stored.";
  const choosers = h("div.fields", !session_id && labelled("Saved model", model), labelled("New file", file));
  return h("div.stack", h("p", hint), choosers, answer);
}

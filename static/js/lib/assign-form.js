// Giving the rows of a new file to clusters that were found before: a session's, or a saved model's.

import { upload, uploadForJson } from "./api.js";
import { latest } from "./async.js";
import { failure, fill, h, progress, saveFile, table } from "./dom.js";
import { number, percent } from "./format.js";
import { named } from "./palette.js";
import { readingForm } from "./reading-form.js";

function outcome({ headline, n_far, clusters, warnings }, fields) {
  const names = clusters.map(({ name }) => name);
  const shares = (c) => [c.share, c.original_share].map(percent);
  const rows = clusters.map((c) => [named(names, c.cluster), number(c.size), ...shares(c), number(c.n_far)]);
  const download = async () => saveFile(await upload("assignments.csv", fields));
  return [
    h("p", `${fields.file.name}: ${headline} Far from every centroid, and flagged in the download: ${number(n_far)}.`),
    warnings.map((warning) => h("p.note.caution", warning)),
    table("Shares", ["Cluster", "Rows", "Share now", "Share before", "Far rows"], rows),
    h("p", h("button.primary", { onclick: download }, "Download with clusters")),
  ];
}

/** Without a session, the form asks for a saved model. */
export function assignForm(session_id) {
  const answer = h("div.stack", { ariaLive: "polite" });
  const chosen = {};
  const chooser = (name, label, accept) => {
    const said = h("span.clip", "None yet");
    const onchange = ({ target }) => {
      [chosen[name]] = target.files;
      fill(said, chosen[name].name);
      target.value = ""; // so that the same file can be chosen again once it is mended
      assign({});
    };
    const input = h("input.unseen", { type: "file", accept, onchange, ariaLabel: label });
    return h("label.row.chooser", h("span.button", `${label}…`), input, said);
  };
  const assign = latest(async (current, options) => {
    const fields = { ...options, session_id, ...chosen };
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
  const hint = `Each row goes to the nearest centroid of ${session_id ? "the finished run" : "the model"}, prepared as the first file was. Columns are matched by name, and nothing is stored.`;
  const choosers = h(
    "div.fields",
    !session_id && chooser("model", "Saved model", ".json"),
    chooser("file", "New file", ""),
  );
  return h("div.stack", h("p", hint), choosers, answer);
}

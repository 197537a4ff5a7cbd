// The start page: take a file, offer the samples, and list this browser's work.

import { get, post, send, uploadForJson } from "../lib/api.js";
import { assignForm } from "../lib/assign-form.js";
import { latest } from "../lib/async.js";
import { $, copyable, failure, fill, form, h, openDialog, progress } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { readingForm } from "../lib/reading-form.js";

const upload = latest(async (current, file, options) => {
  const [doing, bar] = [h("span.clip", `Uploading ${file.name}`), progress("Uploading")];
  const onProgress = (done) => {
    bar.show(done);
    if (done === 1) fill(doing, `Reading ${file.name}`);
  };
  fill($("upload"), h("div.row", doing, bar)).hidden = false;
  try {
    const { id } = await current(uploadForJson("datasets", { ...options, file }, onProgress));
    location.assign(`datasets/${id}`);
  } catch (error) {
    const fields = readingForm(options, null, (chosen) => upload(file, chosen));
    const again =
      error.status === 422 && file.size > 0 && h("details.card", h("summary", "Say how to read it"), fields);
    fill($("upload"), failure(`${file.name}: ${error.message}`), again);
  }
});

const take = (file) => file && upload(file, {});

/** Cells are pasted with tabs, so without one the comma of 71,5 is no separator. Pasted CSV has words beside commas. */
function isOneColumn(text, clipboardData) {
  const withCommas = text.split("\n").filter((line) => line.includes(","));
  const areNumbers =
    withCommas.length > 0 &&
    withCommas.every((line) => /^[^\p{L}\d,]*(\d+|\d{1,3}([. ]\d{3})+),\d+[^\p{L}\d,]*$/u.test(line));
  return !text.includes("\t") && (areNumbers || /<table/i.test(clipboardData.getData("text/html")));
}

function listenForFiles() {
  $("file").onchange = ({ target }) => {
    take(target.files[0]);
    target.value = ""; // so that the same file can be chosen again once it is mended
  };
  for (const name of ["dragover", "dragleave", "drop"]) {
    addEventListener(name, (event) => {
      if ($("dialog").open) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", name === "dragover");
      if (name === "drop") take(event.dataTransfer.files[0]);
    });
  }
  addEventListener("paste", ({ clipboardData, target }) => {
    if (target.closest?.("input:not([type=file]), dialog")) return;
    // Excel puts a picture of the cells beside their text.
    const text = clipboardData.getData("text/plain");
    if (!/[\t\n]/.test(text)) return take(clipboardData.files[0]);
    upload(new File([text], "Pasted cells.tsv"), isOneColumn(text, clipboardData) ? { separator: "" } : {});
  });
}

async function showSamples() {
  for (const { name, kind, title, line, credit } of await get("samples")) {
    $(kind).append(
      h("a.tile.card.stack", { href: `samples/${name}` }, h("strong", title), line, credit && h("small", credit)),
    );
  }
}

/** The buttons that rename, and that delete, everything at `paths`. */
function editing(paths, name, loss) {
  const done = async (method, body) => {
    for (const path of paths) await send(method, path, body);
    $("dialog").close();
    await showStored();
  };
  const rename = () => {
    const input = h("input.grow", { value: name, ariaLabel: "Name", required: true, maxLength: 200 });
    const submit = () => done("PATCH", { name: input.value });
    openDialog("Rename", form("Rename", submit, input));
    input.select();
  };
  const remove = () => {
    const confirm = h("button.primary", { onclick: () => done("DELETE") }, "Delete for good");
    openDialog(`Delete ${name}?`, h("p", loss), h("p", confirm));
  };
  return [
    h("button.quiet", { onclick: rename, ariaLabel: `Rename ${name}` }, "Rename"),
    h("button.quiet", { onclick: remove, ariaLabel: `Delete ${name}` }, "Delete"),
  ];
}

function sessionsOf(id) {
  const sessions = h("div.scroll");
  const ontoggle = async () => {
    const lines = (await get(`datasets/${id}/sessions`)).map(({ id, title, is_shared }) => {
      const actions = editing([`sessions/${id}`], title, "Its iterations, names and shared link go too.");
      return h(
        "div.row",
        h("a.grow.clip", { href: `sessions/${id}` }, title),
        is_shared && h("small", "shared"),
        actions,
      );
    });
    fill(sessions, lines.length ? lines : h("small", "None yet. Open the file to start one."));
  };
  return h("details", { ontoggle }, h("summary", "Sessions"), sessions);
}

function storedReading({ id, sheet, per, n_rows, used_at }, index, readings) {
  const day = new Date(used_at * 1000).toLocaleDateString("en-GB", { dateStyle: "medium" });
  const facts = `${counted(n_rows, "row")} · ${day}`;
  if (readings.length === 1) return [h("small", sheet && `Sheet ${sheet} · `, facts), sessionsOf(id)];
  const title = per
    ? `One row for each ${per}`
    : `${sheet ? `Sheet ${sheet}, reading` : "Reading"} ${readings.length - index}`;
  const [, remove] = editing(
    [`datasets/${id}`],
    title,
    "Its sessions and shared links go. The file and its other readings stay.",
  );
  return [h("div.row", h("a.grow.clip", { href: `datasets/${id}` }, title), remove), h("small", facts), sessionsOf(id)];
}

/** One card for a file's readings, the newest first. */
function storedFile(readings) {
  const [{ id, name }] = readings;
  const paths = readings.map((each) => `datasets/${each.id}`);
  const actions = editing(
    paths,
    name,
    "Its rows leave the server's disk, with every reading, session and shared link.",
  );
  const link = h("a.grow.clip", { href: `datasets/${id}` }, h("strong", name));
  return h("div.card.stored", h("div.row", link, actions), readings.map(storedReading));
}

async function showStored() {
  const files = [...Map.groupBy(await get("datasets"), ({ file_id }) => file_id).values()];
  fill($("stored"), h("h2", "Your files"), h("div.tiles", files.map(storedFile))).hidden = !files.length;
}

async function showToken() {
  const { token } = await post("tokens");
  openDialog(
    "Your token",
    h("p", "Whoever has this can open and delete all your files. It is shown only now, so keep it somewhere private."),
    h("h3", "For a script"),
    copyable("Header", `Authorization: Bearer ${token}`),
    h("h3", "For another browser, or after clearing cookies"),
    copyable("Link", new URL(`sign-in?token=${token}`, document.baseURI).href),
  );
}

listenForFiles();
$("token").onclick = showToken;
$("open-model").onclick = () => openDialog("Assign a file with a saved model", assignForm());
addEventListener("pageshow", () => {
  $("upload").hidden = true;
  showStored();
});
showSamples();

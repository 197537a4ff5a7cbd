// The start page: take a file, offer the samples, and list this browser's work.

import { address, get, post, send, uploadForJson } from "../lib/api.js";
import { assignForm } from "../lib/assign-form.js";
import { latest } from "../lib/async.js";
import { $, copyable, failure, fill, h, openDialog, progress } from "../lib/dom.js";
import { readingForm } from "../lib/reading-form.js";
import { runningList } from "../lib/running.js";
import { showStored } from "./stored.js";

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
    const picture = h("img", {
      src: address(`samples/${name}/picture.svg`),
      alt: "",
      width: 84,
      height: 84,
      loading: "lazy",
    });
    const words = h("div.stack", h("strong", title), line, credit && h("small", credit));
    $(kind).append(h("a.tile.card", { href: `samples/${name}` }, picture, words));
  }
}

async function showToken() {
  const { token } = await post("tokens");
  const revoke = () =>
    send("DELETE", "tokens", { token }).then(() => openDialog("Your token", h("p", "It is revoked.")));
  openDialog(
    "Your token",
    h("p", "Whoever has this can open and delete all your files. It is shown only now, so keep it somewhere private."),
    h("h3", "For a script"),
    copyable("Header", `Authorization: Bearer ${token}`),
    h("h3", "For another browser, or after clearing cookies"),
    copyable("Link", new URL(`sign-in?token=${token}`, document.baseURI).href),
    h("p", h("button", { onclick: revoke }, "Revoke this token")),
  );
}

function showRevoking() {
  const revoke = () =>
    send("DELETE", "tokens").then(() => openDialog("Revoke your tokens", h("p", "They are revoked.")));
  const loss = "Scripts and other browsers that use one will lose access. This browser keeps it.";
  openDialog("Revoke your tokens", h("p", loss), h("p", h("button.primary", { onclick: revoke }, "Revoke them all")));
}

listenForFiles();
$("token").onclick = showToken;
$("revoke-tokens").onclick = showRevoking;
$("open-model").onclick = () => openDialog("Assign a file with a saved model", assignForm());
addEventListener("pageshow", () => {
  $("upload").hidden = true;
  showStored();
  fill($("running"), runningList());
});
showSamples();

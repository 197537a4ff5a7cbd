// This browser's files: a card for each, with its readings, its live links and its runs.

import { get, send } from "../lib/api.js";
import { $, fill, h } from "../lib/dom.js";
import { editing } from "../lib/editing.js";
import { counted } from "../lib/format.js";
import { linkList } from "../lib/links.js";
import { runList } from "../lib/runs.js";

const unfolded = new Set();

function onEdited() {
  $("dialog").close();
  return showStored();
}

function runsOf(id) {
  const runs = h("div");
  const ontoggle = async ({ target }) => {
    unfolded[target.open ? "add" : "delete"](id);
    if (target.open) fill(runs, await runList(id, onEdited));
  };
  return h("details", { ontoggle, open: unfolded.has(id) }, h("summary", "Runs"), runs);
}

function storedReading({ id, sheet, per, n_rows, used_at }, index, readings) {
  const day = new Date(used_at * 1000).toLocaleDateString("en-GB", { dateStyle: "medium" });
  const facts = `${counted(n_rows, "row")} · ${day}`;
  if (readings.length === 1) return [h("small", sheet && `Sheet ${sheet} · `, facts), runsOf(id)];
  const reading = `${sheet ? `Sheet ${sheet}, reading` : "Reading"} ${readings.length - index}`;
  const alike = readings.filter((each) => each.per === per);
  const number = alike.length > 1 ? ` (${alike.length - alike.findIndex((each) => each.id === id)})` : "";
  const title = per ? `One row for each ${per}${number}` : number || sheet ? reading : "The file's own rows";
  const loss = "Its runs and shared links go. The file and its other readings stay.";
  const [, remove] = editing([`datasets/${id}`], title, loss, onEdited);
  return [h("div.row", h("a.grow.clip", { href: `datasets/${id}` }, title), remove), h("small", facts), runsOf(id)];
}

/** One card for a file's readings, the newest first. It opens the one that was open last. */
function storedFile(readings, links) {
  const [{ id, name, file_id }] = readings.toSorted((a, b) => b.visited_at - a.visited_at);
  const paths = readings.map((each) => `datasets/${each.id}`);
  const actions = editing(
    paths,
    name,
    "Its rows leave the server's disk, with every reading, run and shared link.",
    onEdited,
  );
  const link = h("a.grow.clip", { href: `datasets/${id}` }, h("strong", name));
  const own = links.filter((each) => each.file_id === file_id);
  const revoke = (session) => send("DELETE", `sessions/${session}/share`).then(showStored);
  const shared =
    own.length > 0 && h("div.note.caution", h("h3", counted(own.length, "live link")), linkList(own, revoke));
  return h("div.card.stored", h("div.row", link, actions), shared, readings.map(storedReading));
}

export async function showStored() {
  const [datasets, links] = await Promise.all([get("datasets"), get("links")]);
  const files = [...Map.groupBy(datasets, ({ file_id }) => file_id).values()];
  const isSample = (readings) => readings.every(({ sample }) => sample);
  const tiles = (some) =>
    h(
      "div.tiles",
      some.map((readings) => storedFile(readings, links)),
    );
  const [own, samples] = [files.filter((each) => !isSample(each)), files.filter(isSample)];
  fill($("stored"), h("h2", "Your files"), tiles(own)).hidden = !own.length;
  fill($("opened-samples").lastElementChild, tiles(samples));
  $("opened-samples").hidden = !samples.length;
}

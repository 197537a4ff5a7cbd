// What a session hands on: files, a picture for a slide, SQL, and the command.

import { address, get, getFile, getText } from "../../lib/api.js";
import { latest } from "../../lib/async.js";
import { control, labelled, write } from "../../lib/controls.js";
import { declared } from "../../lib/declared.js";
import { copyable, failure, fill, h, openDialog, saveFile } from "../../lib/dom.js";
import { imageOf, saveImage } from "../../plots/plotly.js";
import { outcomeOf } from "../store/actions.js";
import { state, waitFor } from "../store/state.js";

const path = (name) => `sessions/${state.picture.session.id}/${name}`;

/** The button says that it is at work, and a second click does not start it again. */
export function fileLink(title, name, query, style = "") {
  const onclick = async (event) => {
    event.preventDefault();
    if (link.ariaDisabled) return;
    Object.assign(link, { ariaDisabled: true, textContent: "Preparing…" });
    try {
      saveFile(await getFile(path(name), query()));
    } finally {
      Object.assign(link, { ariaDisabled: null, textContent: title });
    }
  };
  const link = h(`a.button${style}`, { href: address(path(name), query()), onclick }, title);
  return link;
}

export async function showSlide(iteration) {
  const { place, dataset } = state.picture;
  const query = { iteration, outcome: outcomeOf(state.picture), axes: place.axes, map: state.picture.view.map };
  const chart = await waitFor(get(path("charts/slide"), query));
  const name = `${dataset.name.replace(/\.\w+$/, "")}-segments`;
  const size = { width: 1280, height: chart.height };
  const save = (format) =>
    h("button", { onclick: () => saveImage(chart, format, name, size) }, `Save as ${format.toUpperCase()}`);
  const preview = h("img.slide", { alt: chart.title, ...size, src: await imageOf(chart, size) });
  openDialog("A picture for a slide", preview, h("div.row", ["png", "svg"].map(save)));
}

function showSql(iteration) {
  const usual = {
    dialect: "sqlite",
    table: state.picture.dataset.name.replace(/\.\w+$/, "").replace(/[^\p{L}\d]+/gu, "_"),
  };
  const inputs = declared.forms.sql.map((setting) => write(control(setting), usual[setting.name]));
  const query = () => ({ iteration, ...Object.fromEntries(inputs.map(({ name, value }) => [name, value])) });
  const text = h("div");
  const show = latest(async (current) => {
    const found = getText(path("model.sql"), query()).then(
      (sql) => copyable("SQL", sql),
      ({ message }) => failure(message),
    );
    fill(text, await current(found));
  });
  const fields = h(
    "div.fields",
    { oninput: show },
    declared.forms.sql.map(({ label }, i) => labelled(label, inputs[i])),
  );
  const hint =
    "One SELECT that adds cluster and cluster_name to the table's columns. SQLite, PostgreSQL and DuckDB are tested by running it; the others are only generated.";
  openDialog("SQL", fields, h("small", hint), text, h("p", fileLink("Download", "model.sql", query, ".primary")));
  show();
}

export function showDownloads({ step }) {
  const onScreen = h("input", { type: "checkbox", onchange: () => showCommand() });
  const iteration = () => (onScreen.checked ? step.iteration : null);
  const query = () => ({ iteration: iteration(), outcome: outcomeOf(state.picture), map: state.picture.view.map });
  const command = h("div.stack");
  const showCommand = latest(async (current) => {
    const found = await current(get(path("command"), { iteration: iteration() }));
    const needs = found.needs && h("p", fileLink(found.needs, found.needs, query));
    fill(command, h("h3", found.promise), copyable("Command", found.command), needs);
  });
  const [first, ...others] = declared.downloads.map(({ name, title, line }, i) => [
    fileLink(title, name, query, i ? "" : ".primary"),
    h("small", line),
  ]);
  const opener = (title, show, line) => [h("button", { onclick: () => show(iteration()) }, title), h("small", line)];
  const more = [
    opener("Picture for a slide", showSlide, "Flat and titled, with names and sizes. PNG or SVG."),
    opener("SQL", showSql, "Gives the rows of a database table their clusters."),
  ];
  openDialog(
    "Download",
    !step.last && h("label.row", onScreen, `Use iteration ${step.iteration}, as it is on screen, not the finished run`),
    h("div.downloads", first, others.slice(0, 2), more, others.slice(2)),
    command,
  );
  showCommand();
}

// A chart from the server: its plot, its numbers as a table, and its picture as a file.

import { drawChart, saveImage } from "../plots/plotly.js";
import { h, openDialog, quietButton, table } from "./dom.js";

export function showNumbers(plot, { title, header, rows }, ...more) {
  const formats = plot.layout?.scene ? ["png"] : ["png", "svg"];
  const save = (format) =>
    h("button", { onclick: () => saveImage(plot, format, title) }, `Save as ${format.toUpperCase()}`);
  openDialog(title, table(title, header, rows), more, h("div.row", formats.map(save)));
}

export function chartSection(chart, { controls, onClick } = {}) {
  const plot = h("div.plot", { role: "img", ariaLabel: chart.title, style: { height: `${chart.height}px` } });
  const button = quietButton("Table or image", () => showNumbers(plot, chart));
  requestAnimationFrame(() => plot.isConnected && drawChart(plot, chart, onClick));
  return h("section.stack", h("div.row", h("h2.grow.clip", chart.title), controls, button), plot);
}

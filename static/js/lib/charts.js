// A chart from the server: its plot, its numbers as a table, and its picture as a file.

import { drawChart, saveImage } from "../plots/plotly.js";
import { h, openDialog, quietButton, table } from "./dom.js";

export function showNumbers(chart, ...more) {
  const { title, header, rows, saved, height } = chart;
  const size = { width: 900, height: Math.max(height + 100, 540) };
  const save = (format) =>
    h("button", { onclick: () => saveImage(chart, format, title, size) }, `Save as ${format.toUpperCase()}`);
  openDialog(title, table(title, header, rows), h("div.row", (saved.scene ? ["png"] : ["png", "svg"]).map(save), more));
}

export function chartSection(chart, { controls, onClick } = {}) {
  const plot = h("div.plot", { role: "img", ariaLabel: chart.title, style: { height: `${chart.height}px` } });
  const button = quietButton("Table or image", () => showNumbers(chart));
  requestAnimationFrame(() => plot.isConnected && drawChart(plot, chart, onClick));
  return h("section.stack", h("div.row", h("h2.grow.clip", chart.title), controls, button), plot);
}

// What every plot shares: the theme, and a way to draw that Plotly's quirks allow. Text comes escaped from the server.

import { declared } from "../lib/declared.js";
import { darkness, theme } from "../lib/palette.js";

export function probeWebGL() {
  const context = document.createElement("canvas").getContext("webgl");
  context?.getExtension("WEBGL_lose_context")?.loseContext();
  return context != null;
}

export let hasWebGL = probeWebGL();

export function giveUpWebGL() {
  hasWebGL = false;
}

const CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false, doubleClick: "reset" };

// Asking the browser for a size makes it lay the page out, so each plot's is remembered between draws.
const plots = new Map();
const sizeOf = (element) => ({ width: element.clientWidth || undefined, height: element.clientHeight || undefined });

const resizing = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    const [plot, size] = [plots.get(target), sizeOf(target)];
    if (!target.isConnected || (size.width === plot.size.width && size.height === plot.size.height)) continue;
    plot.size = size;
    redraw(target);
  }
});

/** Draw the `{ data, layout }` that `figure({ width, height })` returns, and again when the size or the theme changes. */
export function draw(element, figure, { onClick }) {
  const isNew = !plots.has(element);
  plots.set(element, { figure, onClick, size: plots.get(element)?.size ?? sizeOf(element) });
  const drawn = redraw(element);
  if (isNew) {
    resizing.observe(element);
    // A redraw inside Plotly's click handler would fire the click again.
    element.on("plotly_click", ({ points }) => setTimeout(() => plots.get(element)?.onClick?.(points[0])));
  }
  return drawn;
}

/** A chart from the server, or none. Plotly writes into what it is given, so it gets a copy. */
export function drawChart(element, chart, onClick) {
  if (!chart) return erase(element);
  draw(element, () => structuredClone({ data: chart.data, layout: chart.layout }), { onClick });
}

function redraw(element) {
  const { figure, size } = plots.get(element);
  const { data, layout } = figure(size);
  for (const axis of [layout.xaxis, layout.yaxis]) if (axis) axis.fixedrange = true; // A drag then scrolls the page.
  return window.Plotly.react(element, data, { template: declared.templates[theme()], ...size, ...layout }, CONFIG);
}

export function erase(element) {
  plots.delete(element);
  resizing.unobserve(element);
  window.Plotly.purge(element);
}

/** Free the plots that have left the page. */
export function eraseDetached() {
  for (const element of plots.keys()) if (!element.isConnected) erase(element);
}

/** A chart as a file has its title and its axes' labels, and is light whatever the theme. */
const asFile = ({ data, saved }) => structuredClone({ data, layout: { template: declared.templates.light, ...saved } });

export const imageOf = (chart, size) => window.Plotly.toImage(asFile(chart), { format: "png", ...size });

export function saveImage(chart, format, filename, size) {
  return window.Plotly.downloadImage(asFile(chart), { format, filename, scale: format === "png" ? 2 : 1, ...size });
}

darkness.addEventListener("change", () => {
  for (const element of plots.keys()) redraw(element);
});

// The scatter's figure: the rows by cluster, and the centroids with their trails, in 3-D or flat.

import { colour, N_MARKS, shape, themeColour } from "../lib/palette.js";

const MAX_NUMBERED = 60;
// In 3-D, Plotly's shapes of one size look unequal.
const SIZES_3D = { circle: 1, square: 0.9, diamond: 0.75, cross: 1.5 };

/** Where a scene is drawn: in the file's units, except that a feature clustered on a log is drawn on one. */
export function spaceOf({ axes, rows }) {
  const to = (value, unit) => (unit ? Math.sign(value) * Math.log1p(Math.abs(value) / unit) : value);
  const from = (drawn, unit) => (unit ? Math.sign(drawn) * Math.expm1(Math.abs(drawn)) * unit : drawn);
  const columns = axes.map(({ values, log_unit }) => (log_unit ? values.map((value) => to(value, log_unit)) : values));
  // One axis is drawn against a fixed scatter of heights, which mean nothing but keep equal values apart.
  if (axes.length === 1) columns.push(rows.map((row) => ((row * 0.618034) % 1) - 0.5));
  return {
    is3D: axes.length === 3,
    columns,
    /** A point in the file's units to [x, y, z] on the plot, and back. */
    to: (point) => [0, 1, 2].map((j) => (axes[j] ? to(point[j], axes[j].log_unit) : 0)),
    from: (drawn) => axes.map(({ log_unit }, j) => from(drawn[j], log_unit)),
    /** Axes that hold the rows and the `start` centroids, and so keep still from step to step. */
    axes: (start) =>
      axes.map(({ range, log_unit, layout }, j) => {
        const ends = [...range, ...start.map((position) => position[j])].map((value) => to(value, log_unit));
        const [low, high] = [Math.min(...ends), Math.max(...ends)];
        const margin = (high - low || 1) * (axes.length === 3 ? 0.03 : 0.06);
        return { ...structuredClone(layout), range: [low - margin, high + margin] };
      }),
  };
}

function trace({ is3D }, [x, y, z], more) {
  return { x, y, ...(is3D ? { z, type: "scatter3d" } : { type: "scatter" }), mode: "markers", ...more };
}

/** A trace through points in the file's units. A null breaks the line. */
function through(space, points, more) {
  const drawn = points.map((point) => point && space.to(point));
  const columns = [0, 1, 2].map((j) => drawn.map((point) => point?.[j] ?? null));
  return trace(space, columns, more);
}

function pick(values, indexes) {
  const picked = new Float64Array(indexes.length);
  for (let i = 0; i < indexes.length; i++) picked[i] = values[indexes[i]];
  return picked;
}

/** One trace a mark, which redraws faster than a colour scale, and rings around the rows that changed cluster. */
function rowTraces(space, { scene, session, step, labels, earlierLabels }) {
  const members = Array.from({ length: labels ? Math.min(session.k, N_MARKS) : 1 }, () => []);
  const moved = [];
  for (let i = 0; i < scene.rows.length; i++) {
    members[labels ? labels[i] % N_MARKS : 0].push(i);
    if (earlierLabels && earlierLabels[i] !== labels[i]) moved.push(i);
  }
  if (step.last && moved.length > scene.rows.length / 20) moved.length = 0; // So many rings would hide the result.
  const size = Math.min(6, Math.max(1.6, 11 / Math.log10(scene.rows.length + 10) ** 1.25)) * (space.is3D ? 1 : 1.9);
  const columnsOf = (indexes) => space.columns.map((column) => pick(column, indexes));
  const of = (indexes, more) => trace(space, columnsOf(indexes), more);
  const names = labels ? session.plot_names : ["Not yet assigned"];
  const isShared = names.length > N_MARKS; // A trace then holds several clusters, so each row names its own.
  const marks = members.map((indexes, mark) => {
    const [color, symbol] = [labels ? colour(mark) : "#8b95a3", shape(mark)];
    const line = { color, width: symbol === "cross" && space.is3D ? 1 : 0 };
    return of(indexes, {
      name: names[mark],
      marker: { size: size * (space.is3D ? SIZES_3D[symbol] : 1), opacity: 1, color, symbol, line },
      text: indexes.map((i) => (isShared ? `${scene.hover_texts[i]}<br>${names[labels[i]]}` : scene.hover_texts[i])),
      hovertemplate: `%{text}${isShared ? "" : `<br>${names[mark]}`}<extra></extra>`,
    });
  });
  const rings = of(moved, { name: "Changed cluster", hoverinfo: "skip" });
  const ring = { size: Math.max(5, size * 1.9), symbol: "circle-open", line: { width: 1 } };
  return () => [...marks, { ...rings, marker: { ...ring, color: themeColour("ink") } }];
}

function centroidTraces(space, { session, run, step }, positions) {
  // Centroids move most at first. Later iterations are thinned out, so that a long run stays quick to draw.
  const isKept = (_, n) => n < 16 || n % Math.ceil(n / 16) === 0 || n === step.iteration - 1;
  const history = run.path
    .slice(0, step.iteration)
    .filter(isKept)
    .map((earlier) => earlier.positions);
  const trails = positions.flatMap((position, i) => [...history.map((earlier) => earlier[i]), position, null]);
  const color = themeColour("ink");
  const line = { color, width: space.is3D ? 3 : 1.25 };
  const dots = { color, size: space.is3D ? 2 : 4 };
  const marker = space.is3D
    ? { symbol: "x", size: 1.5, color }
    : {
        symbol: "x",
        size: positions.length > MAX_NUMBERED ? 9 : 15,
        color,
        line: { color: themeColour("card"), width: 1.5 },
      };
  const hovertext = session.plot_names.map((name) => `Centroid of ${name}`);
  // The 3-D marker is a glyph that not every machine has. It is kept small, and a plain × is written over it.
  const cross = { mode: "markers+text", text: "×", textposition: "middle center", textfont: { size: 20, color } };
  const written = space.is3D && positions.length > MAX_NUMBERED && cross;
  return [
    through(space, trails, { name: "Trails", mode: "lines+markers", line, marker: dots, hoverinfo: "skip" }),
    through(space, positions, { name: "Centroids", marker, hovertext, hoverinfo: "text", ...written }),
  ];
}

/** Each centroid's number, over everything. In 3-D its X is written too, since a dense cloud would hide the marker. */
function numbers(space, { step }, positions) {
  if (positions.length > MAX_NUMBERED) return [];
  const halo = ["1px 1px", "1px -1px", "-1px 1px", "-1px -1px", "0 0"].map(
    (at) => `${at} 1.5px ${themeColour("card")}`,
  );
  const font = { size: 13, weight: 700, color: themeColour("ink"), shadow: halo.join() };
  const cross = space.is3D ? '<span style="font-size:30px">×</span>' : "";
  return positions.map(space.to).map(([x, y, z], i) => {
    const text = `${cross}${i + 1}${step.jumped.includes(i) ? " jumped" : ""}`;
    const where = space.is3D ? { x, y, z, xshift: -12, yshift: 2 } : { x, y, xshift: 12, yshift: -10 };
    return { ...where, text, font, showarrow: false, xanchor: "left" };
  });
}

function territories(space, picture) {
  const line = { width: 1, color: themeColour("edge") };
  const style = { name: "Territory", mode: "lines", fill: "toself", line, hoverinfo: "skip" };
  const shaded = (outline, i) => through(space, outline, { ...style, fillcolor: `${colour(i)}1f` });
  return picture.territories?.map(shaded) ?? [];
}

/** A function from the centroids' positions to the figure. The rows are laid out once, for every frame of a glide. */
export function clustersFigure(picture) {
  const space = spaceOf(picture.scene);
  const rows = rowTraces(space, picture);
  return (positions, camera, { width, height }) => {
    const data = [...territories(space, picture), ...rows(), ...centroidTraces(space, picture, positions)];
    const annotations = numbers(space, picture, positions);
    const axes = space.axes(picture.run.path[0].positions);
    if (!space.is3D) {
      const [xaxis, yaxis = { visible: false, range: [-1.5, 1.5] }] = axes;
      return { data, layout: { xaxis, yaxis, annotations, hovermode: "closest", dragmode: false } };
    }
    const [xaxis, yaxis, zaxis] = axes;
    const fit = Math.min(1, (0.72 * width) / height); // Plotly fits a scene to its height only.
    const aspectratio = { x: 1.3 * fit, y: 1.1 * fit, z: 0.9 * fit };
    const scene = { xaxis, yaxis, zaxis, annotations, aspectratio, camera };
    return { data, layout: { scene, margin: { l: 0, r: 0, t: 0, b: 0 }, uirevision: "kept" } };
  };
}

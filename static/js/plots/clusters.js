// The scatter's figure: the rows by cluster, and the centroids with their trails, in 3-D or flat.

import { colour, N_MARKS, shape, themeColour } from "../lib/palette.js";
import { shiftsApart, thatFit } from "./labels.js";
import { spaceOf } from "./space.js";

const MAX_NUMBERED = 60;
const MAX_NAMED = 10;
const MAX_LIT_NAMED = 10;
const FEW_ROWS = 30;
const NARROW = 480; // pixels, under which a component's share of the variance is left to the caption
const STRIP = [-1.5, 1.5];
// In 3-D, Plotly's shapes of one size look unequal.
const SIZES_3D = { circle: 1, square: 0.9, diamond: 0.75, cross: 1.5 };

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

/** The rows' groups, each with its name, colour and shape: their clusters, or else the values of a column. */
function groupsOf({ session, labels, colouring }) {
  if (colouring) {
    const styles = colouring.colours.map((color, i) => ({ color, symbol: "circle", name: colouring.plot_names[i] }));
    return { styles, of: colouring.groups };
  }
  if (!labels) return { styles: [{ color: "#8b95a3", symbol: "circle", name: "Not yet assigned" }] };
  const style = (name, i) => ({ color: colour(i), symbol: shape(i), name });
  return { styles: session.plot_names.slice(0, N_MARKS).map(style), of: labels };
}

/** One trace a mark, which redraws faster than a colour scale, and rings around the rows that changed cluster. */
function rowTraces(space, picture) {
  const { scene, session, step, labels, earlierLabels, colouring } = picture;
  const groups = groupsOf(picture);
  const members = groups.styles.map(() => []);
  const moved = [];
  for (let i = 0; i < scene.rows.length; i++) {
    members[groups.of ? groups.of[i] % N_MARKS : 0].push(i);
    if (earlierLabels && earlierLabels[i] !== labels[i]) moved.push(i);
  }
  if (step.last && moved.length > scene.rows.length / 20) moved.length = 0; // So many rings would hide the result.
  const size = Math.min(6, Math.max(1.6, 11 / Math.log10(scene.rows.length + 10) ** 1.25)) * (space.is3D ? 1 : 1.9);
  const columnsOf = (indexes) => space.columns.map((column) => pick(column, indexes));
  const of = (indexes, more) => trace(space, columnsOf(indexes), more);
  const isMixed = labels && (colouring || session.k > N_MARKS); // A trace holds several clusters, so each row names its own.
  const marks = members.map((indexes, mark) => {
    const { color, symbol, name } = groups.styles[mark];
    const line = { color, width: symbol === "cross" && space.is3D ? 1 : 0 };
    return of(indexes, {
      name,
      meta: { indexes },
      marker: { size: size * (space.is3D ? SIZES_3D[symbol] : 1), opacity: 1, color, symbol, line },
      text: indexes.map((i) =>
        isMixed ? `${scene.hover_texts[i]}<br>${session.plot_names[labels[i]]}` : scene.hover_texts[i],
      ),
      hovertemplate: `%{text}${isMixed && !colouring ? "" : `<br>${name}`}<extra></extra>`,
    });
  });
  const rings = of(moved, { name: "Changed cluster", hoverinfo: "skip" });
  const ring = { size: Math.max(5, size * 1.9), symbol: "circle-open", line: { width: 1 } };
  return () => [...marks, { ...rings, marker: { ...ring, color: themeColour("ink") } }];
}

/** Rows that were found or clicked, whether or not they are among those drawn. */
function litTrace({ lit }) {
  if (!lit) return [];
  const space = spaceOf(lit);
  const marker = { size: space.is3D ? 9 : 18, symbol: "circle-open", color: themeColour("ink"), line: { width: 3 } };
  const text = lit.rows.length <= MAX_LIT_NAMED && {
    mode: "markers+text",
    text: lit.labels,
    textposition: "top center",
    cliponaxis: false,
    textfont: haloed(13),
  };
  return [trace(space, space.columns, { name: "Found", marker, hoverinfo: "skip", ...text })];
}

function labelTrace(space, { scene, lit }, ranges, size) {
  const unlit = [...scene.labels.keys()].filter(
    (i) => !(lit?.rows.length <= MAX_LIT_NAMED && lit.rows.includes(scene.rows[i])),
  );
  const shown = space.is3D
    ? unlit.filter(() => scene.rows.length <= FEW_ROWS)
    : thatFit(unlit, scene.labels, space.columns, ranges, size);
  const text = {
    mode: "markers+text",
    marker: { size: 6, opacity: 0 },
    text: shown.map((i) => scene.labels[i]),
    textposition: "top center",
    cliponaxis: false,
    textfont: { size: 11 },
  };
  const columns = space.columns.map((column) => pick(column, shown));
  return shown.length ? [trace(space, columns, { name: "Names", hoverinfo: "skip", ...text })] : [];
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

function haloed(size) {
  const halo = ["1px 1px", "1px -1px", "-1px 1px", "-1px -1px", "0 0"].map(
    (at) => `${at} 1.5px ${themeColour("card")}`,
  );
  return { size, weight: 700, color: themeColour("ink"), shadow: halo.join() };
}

/** Each cluster's name, at its centroid. */
function nameTags(space, { session }, positions, ranges, size) {
  const texts =
    positions.length > MAX_NUMBERED
      ? []
      : session.plot_names.map((name, i) => (positions.length > MAX_NAMED ? `${i + 1}` : name));
  const places = positions.map(space.to);
  const shifts = space.is3D ? [] : shiftsApart(texts, places, ranges, size);
  const style = {
    font: { size: 12, color: themeColour("ink") },
    bgcolor: `${themeColour("card")}dd`,
    borderwidth: 2,
    showarrow: false,
  };
  return texts.map((text, i) => {
    const [x, y, z] = places[i];
    return { x, y, ...(space.is3D ? { z } : { yshift: shifts[i] }), text, bordercolor: colour(i), ...style };
  });
}

/** Each centroid's number, over everything. In 3-D its X is written too, since a dense cloud would hide the marker. */
function numbers(space, { step }, positions) {
  if (positions.length > MAX_NUMBERED) return [];
  const font = haloed(13);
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
    const axes = space.axes(picture.isClean ? positions : picture.run.path[0].positions);
    const ranges = [0, 1].map((j) => axes[j]?.range ?? STRIP);
    const data = [
      ...territories(space, picture),
      ...rows(),
      ...labelTrace(space, picture, ranges, [width, height]),
      ...(picture.isClean ? [] : centroidTraces(space, picture, positions)),
      ...litTrace(picture),
    ];
    const annotations = (picture.isClean ? nameTags : numbers)(space, picture, positions, ranges, [width, height]);
    if (!space.is3D) {
      const [xaxis, yaxis = { visible: false, range: STRIP }] = axes;
      return { data, layout: { xaxis, yaxis, annotations, hovermode: "closest", dragmode: false } };
    }
    const [xaxis, yaxis, zaxis] = axes;
    if (width < NARROW)
      for (const [j, { name, variance_share }] of picture.scene.axes.entries())
        if (variance_share != null) axes[j].title.text = name;
    const fit = Math.min(1, (0.66 * width) / height); // Plotly fits a scene to its height only.
    const aspectratio = { x: 1.3 * fit, y: 1.1 * fit, z: 0.9 * fit };
    const scene = { xaxis, yaxis, zaxis, annotations, aspectratio, camera };
    return { data, layout: { scene, margin: { l: 0, r: 0, t: 0, b: 0 } } };
  };
}

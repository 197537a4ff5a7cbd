// The scatter, its choice of axes, and the caption that says what is drawn.

import { showNumbers } from "../../lib/charts.js";
import { isPlain } from "../../lib/columns.js";
import { $, fill, h, select } from "../../lib/dom.js";
import { counted, number } from "../../lib/format.js";
import { named } from "../../lib/palette.js";
import { hasWebGL } from "../../plots/plotly.js";
import { asOnScreen, createScatter } from "../../plots/scatter.js";
import { showSlide } from "../dialogs/downloads.js";
import { colourOf, go, moveCamera } from "../store/actions.js";
import { keepLoaded } from "../store/loads.js";
import { state, update, watch } from "../store/state.js";
import { isSegments } from "../store/url-state.js";

function showCentroids() {
  const { scene, step, assigned, session, positionTexts, place } = state.picture;
  const header = ["Centroid", "Rows", ...scene.axes.map((axis) => axis.title)];
  const rows = step.sizes.map((_, i) => [
    named(session.cluster_names, i),
    number(assigned?.sizes[i]),
    ...positionTexts.map((texts) => texts[i]),
  ]);
  const title = isSegments(place)
    ? "Segments"
    : step.stop_reason === "search"
      ? "Clusters after the search"
      : `Clusters at iteration ${step.iteration}`;
  const chart = { title, header, rows, height: 600, ...asOnScreen($("scatter"), title) };
  showNumbers(chart, h("button", { onclick: () => showSlide(step.iteration) }, "Picture for a slide"));
}

const canBe3D = ({ choices }) => choices[2]?.startsWith("PC3");

function axisMenus(scene) {
  const names = scene.axes.map((axis) => axis.name);
  const choose = (j, name) => {
    const swapped = names.map((other, i) => (i === j ? name : other === name ? names[j] : other));
    go({ axes: swapped });
  };
  const options = scene.choices.map((name) => [name, name]);
  const flip = (view) => {
    update({ editing: false });
    const depth = isSegments(state.place) ? { solid: view === "3" } : { flat: view !== "3" };
    go({ ...depth, map: view === "map", axes: [] });
  };
  const views = [["2", "2-D"], ...(hasWebGL ? [["3", "3-D"]] : []), ["map", "Map"]];
  return [
    canBe3D(scene) && select("View", views, state.picture.place.map ? "map" : String(names.length), flip),
    !state.picture.view.map &&
      names.length > 1 &&
      scene.axes.map(({ name, meaning }, j) =>
        Object.assign(
          select(`${"XYZ"[j]} axis`, options, name, (other) => choose(j, other)),
          { title: meaning },
        ),
      ),
  ];
}

function caption(scene, isExplained) {
  const sampled = scene.rows.length < scene.n_rows;
  return [
    sampled &&
      `Drawing ${number(scene.rows.length)} of ${counted(scene.n_rows, "row")}, outlying ones favoured; all are clustered.`,
    scene.caveat,
    ...scene.axes.map(({ name, meaning }) => isExplained && meaning && `${name}: ${meaning}.`),
    scene.axes.length === 1 && "Height means nothing: it only keeps rows apart.",
    !hasWebGL && canBe3D(scene) && "Drawn in 2-D, because this browser has no WebGL, or has lost it.",
  ];
}

/** The row that was clicked, and those on the page of a search. */
function litRows({ picked, panel, rows, subject }) {
  const found = subject?.tab === "rows" && panel.rows?.search && !rows?.busy ? (rows?.value?.rows ?? []) : [];
  return [...(picked == null ? [] : [picked]), ...found.map(({ row }) => row)];
}

function setUpLoads() {
  const about = (name, { session, view }, query) => ({
    path: `sessions/${session.id}/${name}`,
    query: { ...view, ...query },
  });
  keepLoaded(
    "colouring",
    ({ picture }) => colourOf(picture) && about("colouring", picture, { column: colourOf(picture) }),
  );
  keepLoaded("lit", (state) => litRows(state).length && about("positions", state.picture, { rows: litRows(state) }));
}

function drawColourMenu({ columns }, chosen) {
  const options = columns.filter(isPlain).map(({ name }) => [name, `Colour by ${name}`]);
  const hadFocus = $("colour-by").contains(document.activeElement);
  const menu = select("Colour by", [["", "Colour by segment"], ...options], chosen ?? "", (colour) =>
    go({ colour }, { replace: true }),
  );
  fill($("colour-by"), menu);
  if (hadFocus) menu.focus();
}

function drawLegend(colouring) {
  const entry = (name, i) => h("span", h("span.mark.circle", { style: { background: colouring.colours[i] } }), name);
  fill($("legend"), colouring?.names.map(entry)).hidden = !colouring;
}

export function setUpScatter() {
  const pick = (picked) => state.editing || update({ picked });
  const paint = createScatter($("scatter"), {
    onCamera: moveCamera,
    onRow: pick,
    onNoWebGL: () => go({}, { replace: true }),
  });
  const ready = (name) => (state) => (state[name]?.busy ? null : (state[name]?.value ?? null));
  $("scatter-table").onclick = showCentroids;
  setUpLoads();
  watch(
    [
      ready("colouring"),
      ready("lit"),
      "picture.scene",
      "picture.session",
      "picture.step",
      "picture.labels",
      "picture.place.view",
      "camera",
    ],
    (colouring, lit) =>
      paint({ ...state.picture, camera: state.camera, colouring, lit, isClean: isSegments(state.picture.place) }).then(
        (painted) => painted && update({ painted }),
      ),
  );
  watch([ready("colouring")], drawLegend);
  watch(["picture.dataset", ({ picture }) => colourOf(picture), "n_failures"], drawColourMenu);
  watch(
    ["picture.scene", ({ picture }) => isSegments(picture.place), "picture.place.map", "n_failures"],
    (scene, isExplained) => {
      const focused = [...$("axes").children].indexOf(document.activeElement);
      fill($("axes"), axisMenus(scene)).children[focused]?.focus();
      fill($("caption"), caption(scene, isExplained).filter(Boolean).join(" "));
    },
  );
}

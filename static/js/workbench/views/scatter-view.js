// The scatter, its choice of axes, and the caption that says what is drawn.

import { showNumbers } from "../../lib/charts.js";
import { $, fill, h, select } from "../../lib/dom.js";
import { counted, number, percent } from "../../lib/format.js";
import { named } from "../../lib/palette.js";
import { hasWebGL } from "../../plots/plotly.js";
import { asOnScreen, createScatter } from "../../plots/scatter.js";
import { showSlide } from "../dialogs/downloads.js";
import { colourOf, go, moveCamera } from "../store/actions.js";
import { keepLoaded } from "../store/loads.js";
import { viewOf } from "../store/picture.js";
import { state, update, watch } from "../store/state.js";
import { isSegments } from "../store/url-state.js";

function showCentroids() {
  const { scene, step, session, positionTexts, place } = state.picture;
  const header = ["Centroid", "Rows", ...scene.axes.map((axis) => axis.title)];
  const rows = step.sizes.map((size, i) => [
    named(session.cluster_names, i),
    number(size),
    ...positionTexts.map((texts) => texts[i]),
  ]);
  const title = isSegments(place) ? "Segments" : `Clusters at iteration ${step.iteration}`;
  const chart = { title, header, rows, height: 600, ...asOnScreen($("scatter"), title) };
  showNumbers(chart, h("button", { onclick: () => showSlide(step.iteration) }, "Picture for a slide"));
}

/** Two features give four choices: themselves and their two components. */
const canBe3D = (scene) => scene.choices.length > 4;

function axisMenus(scene) {
  const names = scene.axes.map((axis) => axis.name);
  const choose = (j, name) => {
    const swapped = names.map((other, i) => (i === j ? name : other === name ? names[j] : other));
    go({ axes: swapped });
  };
  const options = scene.choices.map((name) => [name, name]);
  const flip = (depth) => {
    update({ editing: false });
    go({ ...(isSegments(state.place) ? { solid: depth === "3" } : { flat: depth === "2" }), axes: [] });
  };
  const views = Object.entries({ 2: "2-D", 3: "3-D" });
  return [
    hasWebGL && canBe3D(scene) && select("View", views, String(names.length), flip),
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
  const shares = scene.axes.map((axis) => axis.variance_share).filter((share) => share != null);
  return [
    sampled &&
      `Drawing ${number(scene.rows.length)} of ${counted(scene.n_rows, "row")}, outlying ones favoured; all are clustered.`,
    shares.length > 0 && `These principal components show ${percent(shares.reduce((a, b) => a + b))} of the variance.`,
    ...scene.axes.map(({ name, meaning }) => isExplained && meaning && `${name}: ${meaning}.`),
    scene.axes.length === 1 && "Height means nothing: it only keeps rows apart.",
    !hasWebGL && canBe3D(scene) && "Drawn in 2-D, because this browser has no WebGL.",
  ];
}

/** The row that was clicked, and those on the page of a search. */
function litRows({ picked, panel, rows, subject }) {
  const found = subject?.tab === "rows" && panel.rows?.search && !rows?.busy ? (rows?.value?.rows ?? []) : [];
  return [...(picked == null ? [] : [picked]), ...found.map(({ row }) => row)];
}

function setUpLoads() {
  const about = (name, { session, place }, query) => ({
    path: `sessions/${session.id}/${name}`,
    query: { ...viewOf(place), ...query },
  });
  keepLoaded(
    "colouring",
    ({ picture }) => colourOf(picture) && about("colouring", picture, { column: colourOf(picture) }),
  );
  keepLoaded("lit", (state) => litRows(state).length && about("positions", state.picture, { rows: litRows(state) }));
}

function drawColourMenu({ columns }, chosen) {
  const options = columns
    .filter(({ kind, usable }) => usable && kind !== "vector")
    .map(({ name }) => [name, `Colour by ${name}`]);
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
  const paint = createScatter($("scatter"), state.camera, moveCamera, pick);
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
    ],
    (colouring, lit) =>
      paint({ ...state.picture, colouring, lit, isClean: isSegments(state.picture.place) }).then(
        (painted) => painted && update({ painted }),
      ),
  );
  watch([ready("colouring")], drawLegend);
  watch(["picture.dataset", ({ picture }) => colourOf(picture)], drawColourMenu);
  watch(["picture.scene", ({ picture }) => isSegments(picture.place)], (scene, isExplained) => {
    const focused = [...$("axes").children].indexOf(document.activeElement);
    fill($("axes"), axisMenus(scene)).children[focused]?.focus();
    fill($("caption"), caption(scene, isExplained).filter(Boolean).join(" "));
  });
}

// The scatter, its choice of axes, and the caption that says what is drawn.

import { showNumbers } from "../../lib/charts.js";
import { $, fill, h, select } from "../../lib/dom.js";
import { counted, number, percent } from "../../lib/format.js";
import { named } from "../../lib/palette.js";
import { hasWebGL } from "../../plots/plotly.js";
import { createScatter } from "../../plots/scatter.js";
import { go, moveCamera } from "../store/actions.js";
import { state, update, watch } from "../store/state.js";

function showCentroids() {
  const { scene, step, session, positionTexts } = state.picture;
  const header = ["Centroid", "Rows", ...scene.axes.map((axis) => axis.title)];
  const rows = step.sizes.map((size, i) => [
    named(session.cluster_names, i),
    number(size),
    ...positionTexts.map((texts) => texts[i]),
  ]);
  showNumbers($("scatter"), { title: "Clusters", header, rows }, h("small", "The Rows tab lists every row."));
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
    go({ flat: depth === "2", axes: [] });
  };
  const views = Object.entries({ 2: "2-D", 3: "3-D" });
  return [
    hasWebGL && canBe3D(scene) && select("View", views, String(names.length), flip),
    names.length > 1 && names.map((name, j) => select(`${"XYZ"[j]} axis`, options, name, (name) => choose(j, name))),
  ];
}

function caption(scene) {
  const sampled = scene.rows.length < scene.n_rows;
  const shares = scene.axes.map((axis) => axis.variance_share).filter((share) => share != null);
  return [
    sampled &&
      `Drawing ${number(scene.rows.length)} of ${counted(scene.n_rows, "row")}, outlying ones favoured; all are clustered.`,
    shares.length > 0 && `These principal components show ${percent(shares.reduce((a, b) => a + b))} of the variance.`,
    scene.axes.length === 1 && "Height means nothing: it only keeps rows apart.",
    !hasWebGL && canBe3D(scene) && "Drawn in 2-D, because this browser has no WebGL.",
  ];
}

export function setUpScatter() {
  const paint = createScatter($("scatter"), state.camera, moveCamera);
  $("scatter-table").onclick = showCentroids;
  watch(["picture.scene", "picture.session", "picture.step", "picture.labels"], () =>
    paint(state.picture).then((painted) => painted && update({ painted })),
  );
  watch(["picture.scene"], (scene) => {
    const focused = [...$("axes").children].indexOf(document.activeElement);
    fill($("axes"), axisMenus(scene)).children[focused]?.focus();
    fill($("caption"), caption(scene).filter(Boolean).join(" "));
  });
}

// The column picker. It draws a page of columns at a time, so that thousands stay quick.

import { $, fill, h, quietButton } from "../../lib/dom.js";
import { number } from "../../lib/format.js";
import { showColumn } from "../dialogs/column.js";
import { showDerive } from "../dialogs/derive.js";
import { change, mayChange } from "../store/actions.js";
import { state, update, watch } from "../store/state.js";

const PAGE = 100;
const MANY = 15;
const VERY_MANY = 40;
const MEASURES = ["number", "ordinal", "vector"];

const featuresOf = ({ draft, picture }) => draft?.features ?? picture.session.features;

/** Derived columns, then those that were selected at first, so that a click moves nothing. */
const rank = ({ name, selected }) => (state.picture.dataset.derivedNames.includes(name) ? 2 : selected);

function matches() {
  const wanted = state.picker.find.trim().toLowerCase();
  const chosen = state.picker.onlyChosen && new Set(featuresOf(state));
  const isFound = ({ name }) => name.toLowerCase().includes(wanted) && (!chosen || chosen.has(name));
  const found = state.picture.dataset.columns.filter(isFound);
  return found.sort((a, b) => rank(b) - rank(a));
}

/** Features keep the order of the file. `isChosen` is told whether a column is on, and whether it was found. */
function choose(isChosen) {
  const [on, found] = [new Set(featuresOf(state)), new Set(matches())];
  const chosen = state.picture.dataset.columns.filter((each) => isChosen(each, on.has(each.name), found.has(each)));
  change({ features: chosen.map(({ name }) => name) });
}

function chooseMostVariable() {
  const ranked = matches()
    .filter((column) => column.selected)
    .sort((a, b) => b.spread - a.spread);
  const top = new Set(ranked.slice(0, Math.max(1, $("n-most").valueAsNumber || 1)));
  choose((column) => top.has(column));
}

function line(column) {
  const { name, kind, usable, reason, histogram, caption } = column;
  const tallest = Math.max(...histogram, 1);
  const bars = histogram.map((n) => h("i", { style: { height: `${n && Math.max(8, (100 * n) / tallest)}%` } }));
  const onchange = ({ target }) => choose((other, isOn) => (other === column ? target.checked : isOn));
  const open = quietButton("⋯", () => showColumn(column), { ariaLabel: `Settings of ${name}` });
  const label = h(
    "label.column",
    { title: `${name} (${kind}). ${reason}` },
    h("input", { type: "checkbox", value: name, onchange, ...(!usable && { "data-unusable": "" }) }),
    h("span.clip", name),
    h("span.bars", bars),
    h("small", h("span.treatment"), caption),
  );
  return h("div.column-line", label, open);
}

function drawLines({ columns }, picker) {
  const [found, n_shown] = [matches(), PAGE * picker.n_pages];
  const showMore = () => update({ picker: { ...picker, n_pages: picker.n_pages + 1 } });
  fill(
    $("columns"),
    found.slice(0, n_shown).map(line),
    found.length > n_shown && quietButton(`Show more (${number(found.length - n_shown)} left)`, showMore),
    !found.length && h("small", "No column has that name."),
  );
  $("many").hidden = columns.length <= MANY;
  $("very-many").hidden = columns.length <= VERY_MANY;
}

function drawTicks({ columns }, _, features, mayTick, treatments) {
  for (const button of $("columns").querySelectorAll(".column-line button")) button.hidden = !mayTick;
  const [chosen, done] = [new Set(features), new Map(Object.entries(treatments))];
  for (const box of $("columns").querySelectorAll("input")) {
    box.checked = chosen.has(box.value);
    box.disabled = !mayTick || "unusable" in box.dataset;
    fill(box.parentNode.querySelector(".treatment"), done.get(box.value)?.join(", "));
  }
  const tally = features.length ? `${number(features.length)} of ${number(columns.length)}` : "choose one";
  fill($("columns-title"), "Columns ", h("small", tally));
}

export function setUpColumns() {
  $("find").oninput = ({ target }) => update({ picker: { ...state.picker, find: target.value, n_pages: 1 } });
  $("only-chosen").onchange = ({ target }) => update({ picker: { ...state.picker, onlyChosen: target.checked } });
  $("derive").onclick = showDerive;
  $("all").onclick = () =>
    choose(({ usable, kind }, isOn, isFound) => isOn || (isFound && usable && MEASURES.includes(kind)));
  $("none").onclick = () => choose((_, isOn, isFound) => isOn && !isFound);
  $("most").onclick = chooseMostVariable;
  watch(["picture.dataset", "picker", (state) => state.picker.onlyChosen && featuresOf(state)], drawLines);
  watch(
    ["picture.dataset", "picker", featuresOf, (state) => mayChange(state.picture), "picture.session.treatments"],
    drawTicks,
  );
}

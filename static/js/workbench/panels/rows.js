// The rows themselves: a paged, sortable table, and each cluster's most typical and most outlying ones.

import { latest, sleep } from "../../lib/async.js";
import { $, h, quietButton, section, select, table } from "../../lib/dom.js";
import { number } from "../../lib/format.js";
import { named } from "../../lib/palette.js";
import { mayChange, showView } from "../store/actions.js";
import { putBack, setAside } from "../store/rows.js";
import { state, update } from "../store/state.js";
import { about, part, pick } from "./parts.js";

const FIRST_PAGE = { offset: 0, limit: 50, column_offset: 0, sort: "row", column: null, descending: false };
const COLUMNS = 50;
const LEFT_OUT = "left out";
const TYPING_MILLISECONDS = 200;

const queryOf = ({ panel }) => ({ ...FIRST_PAGE, ...panel.rows });
const requery = (changes) => pick({ rows: { ...state.panel.rows, offset: 0, ...changes } });

export async function showLeftOut() {
  requery({ left_out: true, cluster: null });
  await showView("segments", { tab: "rows" });
  $("tabs").scrollIntoView();
}

function showInPlot(row) {
  update({ picked: row });
  $("stage").scrollIntoView({ block: "nearest" });
}

const cells = (names, { row, cluster, distance, cells, left_out }) => [
  quietButton(String(row + 1), () => showInPlot(row), { ariaLabel: `Show row ${row + 1} in the plot` }),
  left_out ?? named(names, cluster),
  number(distance),
  ...cells,
];

function action({ row, left_out }) {
  if (!mayChange(state.picture) || (left_out && left_out !== "Set aside")) return "";
  const [text, act] = left_out ? ["Put back", () => putBack(row)] : ["Set aside", () => setAside([row])];
  return quietButton(text, act, { ariaLabel: `${text}: row ${row + 1}` });
}

function heading(text, sort, column = null) {
  const query = queryOf(state);
  const isSorted = query.sort === sort && query.column === column;
  const onclick = () => requery({ sort, column, descending: isSorted && !query.descending });
  return quietButton([text, isSorted && (query.descending ? " ↓" : " ↑")], onclick, { ariaLabel: `Sort by ${text}` });
}

function allRows({ rows, columns, n_rows, n_columns, offset }, names) {
  const { limit, cluster, left_out, column_offset: left } = queryOf(state);
  const shown = [["", "Every row"], ...names.entries(), [LEFT_OUT, "Left out"]];
  const turn = (label, changes, disabled) => quietButton(label, () => requery(changes), { ariaLabel: label, disabled });
  const controls = h(
    "div.row",
    select("Show", shown, left_out ? LEFT_OUT : (cluster ?? ""), (value) =>
      requery({ cluster: value && value !== LEFT_OUT ? value : null, left_out: value === LEFT_OUT }),
    ),
    h("small", `${number(Math.min(offset + 1, n_rows))}–${number(offset + rows.length)} of ${number(n_rows)}`),
    turn("Previous rows", { offset: offset - limit }, offset === 0),
    turn("Next rows", { offset: offset + limit }, offset + limit >= n_rows),
    n_columns > COLUMNS && [
      turn("Earlier columns", { offset, column_offset: left - COLUMNS }, left === 0),
      turn("Later columns", { offset, column_offset: left + COLUMNS }, left + COLUMNS >= n_columns),
    ],
  );
  const ours = [
    h("span.unseen", "Action"),
    heading("Row", "row"),
    heading("Cluster", "cluster"),
    heading("Distance", "distance"),
  ];
  const header = [...ours, ...columns.map((name) => heading(name, "row", name))];
  const lines = rows.map((row) => [action(row), ...cells(names, row)]);
  return h("section.stack", controls, rows.length ? table("All rows", header, lines) : h("p", "No row was found."));
}

function examples({ columns, clusters }, names) {
  const rows = clusters.flatMap((cluster) =>
    ["typical", "outlying"].flatMap((kind) => cluster[kind].map((row) => [kind, ...cells(names, row)])),
  );
  const title = "Most typical and most outlying rows";
  return section(title, table(title, ["Kind", "Row", "Cluster", "Distance", ...columns], rows));
}

function searchBox() {
  const search = latest(async (current, text) => {
    await current(sleep(TYPING_MILLISECONDS));
    requery({ search: text.trim() });
  });
  const oninput = ({ target }) => search(target.value);
  const box = h("input", {
    type: "search",
    ariaLabel: "Search the rows",
    placeholder: "Search",
    maxLength: 200,
    oninput,
  });
  return h("div.row", box, h("small", "Rows that are found are ringed in the plot."));
}

export const rowsPanel = () => [
  searchBox(),
  part("rows", "rows", (state) => about("rows", queryOf(state)), allRows),
  part("rows", "examples", () => about("examples"), examples),
];

// The rows themselves: a paged, sortable table, and each cluster's most typical and most outlying ones.

import { h, quietButton, section, select, table } from "../../lib/dom.js";
import { number } from "../../lib/format.js";
import { named } from "../../lib/palette.js";
import { state } from "../store/state.js";
import { about, part, pick } from "./parts.js";

const FIRST_PAGE = { offset: 0, limit: 50, column_offset: 0, sort: "row", column: null, descending: false };
const COLUMNS = 50;

const queryOf = ({ panel }) => ({ ...FIRST_PAGE, ...panel.rows });
const requery = (changes) => pick({ rows: { ...state.panel.rows, offset: 0, ...changes } });

const cells = (names, { row, cluster, distance, cells }) => [
  row + 1,
  cluster == null ? "left out" : named(names, cluster),
  number(distance),
  ...cells,
];

function heading(text, sort, column = null) {
  const query = queryOf(state);
  const isSorted = query.sort === sort && query.column === column;
  const onclick = () => requery({ sort, column, descending: isSorted && !query.descending });
  return quietButton([text, isSorted && (query.descending ? " ↓" : " ↑")], onclick, { ariaLabel: `Sort by ${text}` });
}

function allRows({ rows, columns, n_rows, n_columns, offset }, names) {
  const { limit, cluster, column_offset: left } = queryOf(state);
  const turn = (label, changes, disabled) => quietButton(label, () => requery(changes), { ariaLabel: label, disabled });
  const controls = h(
    "div.row",
    h("h2.grow", "All rows"),
    select("Show", [["", "Every cluster"], ...names.entries()], cluster ?? "", (value) =>
      requery({ cluster: value || null }),
    ),
    h("small", `${number(Math.min(offset + 1, n_rows))}–${number(offset + rows.length)} of ${number(n_rows)}`),
    turn("Previous rows", { offset: offset - limit }, offset === 0),
    turn("Next rows", { offset: offset + limit }, offset + limit >= n_rows),
    n_columns > COLUMNS && [
      turn("Earlier columns", { offset, column_offset: left - COLUMNS }, left === 0),
      turn("Later columns", { offset, column_offset: left + COLUMNS }, left + COLUMNS >= n_columns),
    ],
  );
  const ours = [heading("Row", "row"), heading("Cluster", "cluster"), heading("Distance", "distance")];
  const header = [...ours, ...columns.map((name) => heading(name, "row", name))];
  const lines = rows.map((row) => cells(names, row));
  return h("section.stack", controls, table("All rows", header, lines));
}

function examples({ columns, clusters }, names) {
  const rows = clusters.flatMap((cluster) =>
    ["typical", "outlying"].flatMap((kind) => cluster[kind].map((row) => [kind, ...cells(names, row)])),
  );
  const title = "Most typical and most outlying rows";
  return section(title, table(title, ["Kind", "Row", "Cluster", "Distance", ...columns], rows));
}

export const rowsPanel = () => [
  part("rows", "rows", (state) => about("rows", queryOf(state)), allRows),
  part("rows", "examples", () => about("examples"), examples),
];

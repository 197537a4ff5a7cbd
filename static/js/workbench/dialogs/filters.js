// Which rows are clustered: filters, with a count of what they leave, and the rows that are set aside.

import { get, post } from "../../lib/api.js";
import { latest, sleep } from "../../lib/async.js";
import { editableList } from "../../lib/controls.js";
import { declared } from "../../lib/declared.js";
import { $, fill, form, h, openDialog, quietButton, select } from "../../lib/dom.js";
import { counted, number } from "../../lib/format.js";
import { showLeftOut } from "../panels/rows.js";
import { changeAndClose } from "../store/actions.js";
import { putAllBack } from "../store/rows.js";
import { state } from "../store/state.js";
import { showRollup } from "./rollup.js";

const TYPING_MILLISECONDS = 150;
const isList = (op) => op === "in" || op === "not_in";
const needsValue = (op) => !op.endsWith("blank");
const isComplete = ({ op, value }) => !needsValue(op) || (value != null && value.length !== 0);
const columnOf = (name) => state.picture.dataset.columns.find((each) => each.name === name);

function opsFor({ kind, mean }) {
  const isOffered = (op) => (kind === "vector" ? !needsValue(op) : mean != null || !/[<>]/.test(op));
  return declared.ops.filter(([op]) => isOffered(op));
}

const usualCondition = (column) => ({
  column: column.name,
  op: column.kind === "vector" ? "not_blank" : column.mean == null || column.order.length ? "in" : "<",
});

/** A box for each of the column's commonest values, with a search for the others. */
function levelPicker(condition, changed) {
  const chosen = new Set([condition.value ?? []].flat().map(String));
  const boxes = h("div.scroll.checklist", { role: "group", ariaLabel: `Values of ${condition.column}` });
  const box = (level, n_rows) => {
    const onchange = ({ target }) => {
      chosen[target.checked ? "add" : "delete"](level);
      condition.value = [...chosen];
      changed();
    };
    const input = h("input", { type: "checkbox", checked: chosen.has(level), onchange });
    return h("label.row", input, h("span.grow.clip", level), n_rows && h("small", number(n_rows)));
  };
  const list = latest(async (current, search) => {
    const query = { column: condition.column, search };
    const found = await current(get(`sessions/${state.picture.session.id}/levels`, query));
    const unlisted = [...chosen].filter((level) => !found.some((each) => each.level === level));
    fill(boxes, [...unlisted.map((level) => box(level)), ...found.map((each) => box(each.level, each.n_rows))]);
  });
  const oninput = ({ target }) => list(target.value);
  list("");
  return h(
    "div.stack.whole",
    h("input", { type: "search", ariaLabel: "Find a value", placeholder: "Find", oninput }),
    boxes,
  );
}

function conditionFields(condition, changed, redraw) {
  const column = columnOf(condition.column);
  const names = state.picture.dataset.columns.map(({ name }) => [name, name]);
  const setOp = (op) =>
    redraw({ ...condition, op, value: isList(op) === isList(condition.op) ? condition.value : null });
  const oninput = ({ target }) => changed(Object.assign(condition, { value: target.value.trim() }));
  const placeholder =
    column.kind === "date" ? "2024-03-05" : (column.order[0] ?? column.levels[0] ?? number(column.mean));
  const typed = h("input.grow", { ariaLabel: "Value", value: condition.value ?? "", placeholder, oninput });
  return [
    select("Column", names, column.name, (name) => redraw(usualCondition(columnOf(name)))),
    select("Test", opsFor(column), condition.op, setOp),
    needsValue(condition.op) && (isList(condition.op) ? levelPicker(condition, changed) : typed),
  ];
}

function setAsideLine({ changes: { n_set_aside } }) {
  const list = () => {
    $("dialog").close();
    showLeftOut();
  };
  return n_set_aside
    ? h(
        "p.row",
        `${counted(n_set_aside, "row")} set aside.`,
        quietButton("List them", list),
        quietButton("Put all back", putAllBack),
      )
    : h("small", "To set rows aside, click a point, or use a cluster's menu or the Rows tab.");
}

/** With a `column`, a new filter on it is begun. */
export function showFilters(column) {
  const { session, dataset } = state.picture;
  const left = h("p", { role: "status" });
  const count = latest(async (current) => {
    await current(sleep(TYPING_MILLISECONDS));
    const said = post(`sessions/${session.id}/row-count`, { where: where() }).then(
      ({ n_left, n_rows }) => h("strong", `${number(n_left)} of ${counted(n_rows, "row")} left`),
      ({ message }) => message,
    );
    fill(left, await current(said));
  });
  const usual = () => usualCondition(column ?? dataset.columns.find(({ selected }) => selected) ?? dataset.columns[0]);
  const first = [...structuredClone(session.where), ...(column || !session.where.length ? [usual()] : [])];
  const list = editableList("filter", first, usual, conditionFields, count);
  const where = () => list.items.filter(isComplete);
  count();
  const rollup = quietButton(dataset.per ? "Change the roll-up" : "Roll up to one row for each…", showRollup);
  openDialog(
    "Rows",
    form("Apply", () => changeAndClose({ where: where() }), h("p", "Cluster only the rows where:"), list.element, left),
    setAsideLine(session),
    session.is_owner && h("p", rollup),
  );
}

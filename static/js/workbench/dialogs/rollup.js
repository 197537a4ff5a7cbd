// One row for each customer or the like: the column to roll up by, and the measures.

import { get } from "../../lib/api.js";
import { isNumber } from "../../lib/columns.js";
import { editableList, labelled } from "../../lib/controls.js";
import { declared } from "../../lib/declared.js";
import { form, h, openDialog, quietButton, select } from "../../lib/dom.js";
import { counted } from "../../lib/format.js";
import { rollUp } from "../store/rows.js";
import { state, waitFor } from "../store/state.js";

const isDate = ({ kind }) => kind === "date";
const isOrdered = (column) => isNumber(column) || isDate(column);
const isAny = ({ kind }) => kind !== "vector" && kind !== "empty";
const TAKES = { sum: isNumber, mean: isNumber, min: isOrdered, max: isOrdered, days_since_last: isDate };

const optionsOf = (columns, text = (name) => name) => columns.map(({ name }) => [name, text(name)]);

function measureFields(columns, measure, redraw) {
  const taken = (how) => columns.filter(TAKES[how] ?? isAny);
  const setHow = (how) => {
    const column = (taken(how).find(({ name }) => name === measure.column) ?? taken(how)[0]).name;
    redraw({ ...measure, how, column: how === "count" ? null : column, over: how === "first" ? null : measure.over });
  };
  const set = (field) => (value) => Object.assign(measure, { [field]: value || null });
  const hows = declared.aggregates.filter(([how]) => taken(how).length);
  const of = [...(measure.how === "count" ? [["", "of rows"]] : []), ...optionsOf(taken(measure.how))];
  const categories = optionsOf(
    columns.filter(({ kind }) => kind === "category" || kind === "ordinal"),
    (name) => `for each ${name}`,
  );
  const oninput = ({ target }) => set("name")(target.value);
  return [
    select("Measure", hows, measure.how, setHow),
    select("Of", of, measure.column ?? "", set("column")),
    categories.length > 0 &&
      measure.how !== "first" &&
      select("Spread over", [["", "in all"], ...categories], measure.over ?? "", set("over")),
    h("input.grow", { ariaLabel: "Name", placeholder: "Name (optional)", value: measure.name ?? "", oninput }),
  ];
}

export async function showRollup() {
  const { id, rollup, repeats, rollup_line } = state.picture.dataset;
  const columns = await waitFor(get(`datasets/${id}/columns`));
  const keys = columns.filter(isAny);
  const usualKey = rollup?.key.name ?? repeats?.column ?? (keys.find(({ mean }) => mean == null) ?? keys[0]).name;
  const by = select("One row for each", optionsOf(keys), usualKey);
  const as_of = h("input", { type: "date", value: rollup?.asked.as_of ?? "" });
  const amount = columns.findLast(isNumber)?.name;
  const usual = () => (amount ? { how: "max", column: amount } : { how: "count" });
  const fields = (measure, _, redraw) => measureFields(columns, measure, redraw);
  const list = editableList("measure", structuredClone(rollup?.measures ?? []), usual, fields);
  const box = (text) => labelled(text, h("input", { type: "checkbox", checked: true }));
  const { where_before = [], exclude_before = [] } = rollup?.asked ?? {};
  const words = ({ column, op, value }) =>
    `Only rows where ${column} ${new Map(declared.ops).get(op)} ${[value ?? []].flat().join(", ")}`;
  const filters = where_before.map((each) => box(words(each)));
  const setAside = exclude_before.length > 0 && box(`Without the ${counted(exclude_before.length, "row")} set aside`);
  const apply = () =>
    rollUp({
      by: by.value,
      measures: list.items,
      as_of: as_of.value || null,
      ...(rollup && { where_before: where_before.filter((_, i) => filters[i].control.checked) }),
      ...(setAside && !setAside.control.checked && { exclude_before: [] }),
    });
  openDialog(
    "Roll up",
    rollup_line && h("p", rollup_line),
    form(
      "Roll up",
      apply,
      h(
        "div.fields",
        labelled("One row for each", by),
        columns.some(isDate) && labelled("Count days to (blank for the latest date)", as_of),
      ),
      filters,
      setAside,
      list.element,
      h(
        "small",
        "With no measure listed, you get the days since the last date, the count, and each amount's sum and mean.",
      ),
    ),
    rollup &&
      h(
        "p",
        quietButton("Back to the file's own rows", () => rollUp({})),
      ),
  );
}

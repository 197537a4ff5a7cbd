// Adding a column that is worked out from others.

import { post } from "../../lib/api.js";
import { isNumber } from "../../lib/columns.js";
import { labelled } from "../../lib/controls.js";
import { declared } from "../../lib/declared.js";
import { fill, form, h, openDialog, select } from "../../lib/dom.js";
import { changeAndClose, settingsOf } from "../store/actions.js";
import { state } from "../store/state.js";

const isTime = ({ kind, mean }) => kind === "date" || (mean >= 1000 && mean <= 3000 && kind === "number");
const menu = (label, columns, i = 0) =>
  labelled(
    label,
    select(
      label,
      columns.map(({ name }) => [name, name]),
      (columns[i] ?? columns[0])?.name,
    ),
  );

function checklist(columns) {
  const lines = columns.map(({ name }) => labelled(name, h("input", { type: "checkbox", value: name })));
  const oninput = ({ target }) => {
    for (const line of lines) line.hidden = !line.textContent.toLowerCase().includes(target.value.toLowerCase());
  };
  const find = h("input", { type: "search", ariaLabel: "Find a column", placeholder: "Find", oninput });
  return [columns.length > 8 && find, h("div.scroll.checklist", { role: "group", ariaLabel: "Of" }, lines)];
}

function inputsFor(how) {
  const { columns } = state.picture.dataset;
  const numbers = columns.filter(isNumber);
  if (how === "ratio") return h("div.fields", menu("Divide", numbers), menu("By", numbers, 1));
  if (how !== "years_since") return checklist(numbers);
  const day = h("input", { type: "date", valueAsDate: new Date() });
  return h("div.fields", menu("Date or year", columns.filter(isTime)), labelled("Count to", day));
}

export function showDerive() {
  const inputs = h("div.stack", inputsFor("sum"));
  const how = select("Formula", declared.formulas, "sum", (chosen) => fill(inputs, inputsFor(chosen)));
  const name = h("input", { placeholder: "Optional" });
  const replaces = h("input", { type: "checkbox", checked: true });
  const add = async () => {
    const columns = [...inputs.querySelectorAll("select, input:checked")].map(({ value }) => value);
    const as_of = inputs.querySelector("[type=date]")?.value || null;
    const made = { how: how.value, columns, name: name.value, as_of };
    const { derived, features } = settingsOf(state);
    const kept = features.filter((feature) => !(replaces.checked && columns.includes(feature)));
    await changeAndClose({ derived: [...derived, made], features: [...kept, ...(await post("derived-names", made))] });
  };
  const fields = h("div.fields", labelled("Formula", how), labelled("Name", name));
  const inPlace = labelled("Cluster on it in place of the columns that it is made from", replaces);
  openDialog("Add a column", form("Add", add, fields, inputs, inPlace));
}

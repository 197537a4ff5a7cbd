// One column's own settings: its logarithm, its weight, and how its blanks are filled.

import { post } from "../../lib/api.js";
import { labelled } from "../../lib/controls.js";
import { declared } from "../../lib/declared.js";
import { form, h, openDialog, quietButton, report, select } from "../../lib/dom.js";
import { changeAndClose, settingsOf } from "../store/actions.js";
import { state } from "../store/state.js";
import { showFilters } from "./filters.js";

const BLANKS = declared.forms.settings.find(({ name }) => name === "blanks").labels;

const without = (mapping, names) => Object.fromEntries(Object.entries(mapping).filter(([key]) => !names.includes(key)));
const own = (mapping, name) => (Object.hasOwn(mapping, name) ? mapping[name] : null);

/** The settings with no word of these columns' own. */
function forgetting(names) {
  const { log, no_log, weights, fill } = settingsOf(state);
  const others = (list) => list.filter((name) => !names.includes(name));
  return { log: others(log), no_log: others(no_log), weights: without(weights, names), fill: without(fill, names) };
}

/** Take away the formula that gives this column. What it was made from is clustered on again, if it was at first. */
async function remove(name) {
  const { derived, features, where } = settingsOf(state);
  const names = await Promise.all(derived.map((each) => post("derived-names", each)));
  const index = names.findIndex((each) => each.includes(name));
  const isGone = (column) => names[index].includes(column);
  const user = derived.findIndex(({ columns }) => columns.some(isGone));
  if (user >= 0) return report(new Error(`“${names[user][0]}” is made from it. Remove that first.`));
  const { columns } = state.picture.dataset;
  const parts = derived[index].columns.filter((part) =>
    columns.some(({ name, selected }) => selected && name === part),
  );
  await changeAndClose({
    ...forgetting(names[index]),
    derived: derived.toSpliced(index, 1),
    features: [...new Set(features.flatMap((feature) => (isGone(feature) ? parts : feature)))],
    where: where.filter(({ column }) => !isGone(column)),
  });
}

function blanksMenu({ kind }, { blanks }, chosen, onPick) {
  const isCoded = kind === "category" || kind === "vector";
  const ways = isCoded
    ? [["median", kind === "vector" ? "Use the mean" : "Count as a level"]]
    : [
        ["median", BLANKS.median],
        ["mean", "Use the mean"],
        ...(kind === "date"
          ? []
          : [
              ["zero", BLANKS.zero],
              ["number", "Use a number"],
            ]),
      ];
  const usual = isCoded && blanks !== "drop" ? ways[0][1] : BLANKS[blanks];
  return select("Blanks", [["", `As usual: ${usual.toLowerCase()}`], ...ways, ["drop", BLANKS.drop]], chosen, onPick);
}

export function showColumn(column) {
  const { name, kind, caption, origin } = column;
  const settings = settingsOf(state);
  const isLogged = own(state.picture.session.treatments, name)?.includes("log");
  const asked = ["log", "no_log"].find((list) => settings[list].includes(name)) ?? "";
  const usual = asked || settings.scale !== "auto" ? "As usual" : `Automatic: ${isLogged ? "yes" : "no"}`;
  const log = select(
    "Logarithm",
    [
      ["", usual],
      ["log", "Yes"],
      ["no_log", "No"],
    ],
    asked,
  );
  const weight = h("input", {
    type: "number",
    min: 0.001,
    step: "any",
    required: true,
    value: own(settings.weights, name) ?? 1,
  });
  const filled = own(settings.fill, name) ?? "";
  const number = h("input", { type: "number", step: "any", value: typeof filled === "number" ? filled : 0 });
  const numberField = Object.assign(labelled("The number", number), { hidden: typeof filled !== "number" });
  const blanks = blanksMenu(column, settings, numberField.hidden ? filled : "number", (way) => {
    numberField.hidden = way !== "number";
  });
  const apply = () => {
    const changes = forgetting([name]);
    changes[log.value]?.push(name);
    if (weight.valueAsNumber !== 1) changes.weights = { ...changes.weights, [name]: weight.valueAsNumber };
    if (blanks.value)
      changes.fill = { ...changes.fill, [name]: numberField.hidden ? blanks.value : Number(number.value) };
    const isOn = settings.features.includes(name);
    return changeAndClose({ ...changes, ...(!isOn && { features: [...settings.features, name] }) });
  };
  const fields = [
    ["number", "ordinal"].includes(kind) && labelled("Logarithm", log),
    labelled("Weight", weight),
    labelled("Blanks", blanks),
    numberField,
  ];
  const hint = h(
    "small",
    "A weight of 3 makes it count as three columns would. A logarithm suits amounts with a long tail.",
  );
  const isDerived = state.picture.dataset.derivedNames.includes(name);
  openDialog(
    name,
    h("p", origin && `It is ${origin}. `, `${caption}.`),
    column.usable && form("Apply", apply, h("div.fields", fields), hint),
    h(
      "p",
      quietButton("Filter by this column", () => showFilters(column)),
      isDerived && quietButton("Remove this column", () => remove(name)),
    ),
  );
}

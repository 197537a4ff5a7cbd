// Overrules what was guessed about a column: its kind, its codes for missing, and the order of its levels.

import { labelled } from "./controls.js";
import { declared } from "./declared.js";
import { fill, h, quietButton, select } from "./dom.js";

export const BY_COLUMN = ["kinds", "missing", "orders"];
export const EVERY_COLUMN = "*";

const setting = (name) => declared.forms.reading.find((each) => each.name === name);
const items = (text, between) =>
  text
    .split(between)
    .map((item) => item.trim())
    .filter(Boolean);

/** `chosen` has a Map for each of BY_COLUMN, which the fields change. */
function fieldsOf({ name, kind, levels = [], order = [], missing_codes = [] }, chosen) {
  const field = (key, input) => labelled(setting(key).label, input);
  const kinds = [["", kind ? `Found: ${kind}` : "Find out"], ...setting("kinds").choices.map((each) => [each, each])];
  const setKind = (value) => (value ? chosen.kinds.set(name, value) : chosen.kinds.delete(name));
  const codes = h("input", {
    value: (chosen.missing.get(name) ?? missing_codes).join(", "),
    placeholder: "Such as -99, 999",
    oninput: () => chosen.missing.set(name, items(codes.value, ",")),
  });
  if (name === EVERY_COLUMN) return field("missing", codes);

  const ordered = h("textarea", {
    value: (chosen.orders.get(name) ?? order).join("\n"),
    rows: 5,
    placeholder: levels.length ? "Pick the levels below in turn, or type one a line" : "One level a line",
    oninput: () => chosen.orders.set(name, items(ordered.value, "\n")),
  });
  const pick = (level) => () => {
    ordered.value = [...items(ordered.value, "\n").filter((other) => other !== level), level].join("\n");
    ordered.oninput();
  };
  const picks = [...levels, ...order].map((level) => quietButton(level, pick(level)));
  return [
    h(
      "div.fields",
      field("kinds", select(setting("kinds").label, kinds, chosen.kinds.get(name) ?? "", setKind)),
      field("missing", codes),
    ),
    (!kind || picks.length > 0) && [field("orders", ordered), h("div.row.levels", picks)],
  ];
}

/** Without `columns`, as for a file that was refused, the name is typed. */
export function columnOverrides(columns, chosen) {
  const fields = h("div.stack");
  const isChanged = (name) => BY_COLUMN.some((key) => chosen[key].has(name));
  const show = (name) => {
    const forget = () => {
      for (const key of BY_COLUMN) chosen[key].delete(name);
      fill(fields, h("small", "It will be read as it was at first."));
    };
    const column = columns?.find((each) => each.name === name) ?? { name };
    fill(fields, name && fieldsOf(column, chosen), isChanged(name) && h("p", quietButton("Forget my changes", forget)));
  };
  const entry = (name, text = name) => [name, isChanged(name) ? `${text} (changed)` : text];
  const entries = [
    ["", "Choose one"],
    entry(EVERY_COLUMN, "Every column"),
    ...(columns ?? []).map((c) => entry(c.name)),
  ];
  const chooser = columns
    ? select("Column", entries, "", show)
    : h("input", { placeholder: "Its name", oninput: () => show(chooser.value.trim()) });
  return h("details", h("summary", "Change how a column is read"), h("div.stack", labelled("Column", chooser), fields));
}

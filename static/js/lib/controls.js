// Form controls that follow from declared settings.

import { fill, h, quietButton } from "./dom.js";

const capitalised = (word) => word[0].toUpperCase() + word.slice(1);

export function control({ name, kind, choices, labels, minimum, help, metavar, default: usual }) {
  const shared = { name, title: help };
  if (kind === "flag") return h("input", { ...shared, type: "checkbox" });
  if (kind === "numbers") return h("input", { ...shared, "data-list": "", placeholder: `Such as ${metavar}` });
  const options = choices.map((value) => h("option", { value }, labels[value] ?? capitalised(value)));
  if (kind === "choice") return h("select", shared, options);
  const limits = kind === "text" ? {} : { type: "number", min: minimum ?? "", step: kind === "whole" ? 1 : "any" };
  return h("input", { ...shared, ...limits, required: usual != null, placeholder: "Find out" });
}

/** `layout` is the label's class. A checkbox comes before its text. */
export const labelled = (text, input, layout = "field") =>
  input.type === "checkbox" ? h("label.row", input, text) : h(`label.${layout}`, h("span", text), input);

/** Null for an empty field. The items of a list are left for the server to check. */
export function read({ type, checked, value, dataset }) {
  if ("list" in dataset) return value.split(/[\s,;]+/).filter(Boolean);
  if (type === "checkbox") return checked;
  return value === "" ? null : type === "number" ? Number(value) : value;
}

export function write(input, value) {
  input[input.type === "checkbox" ? "checked" : "value"] = value ?? "";
  return input;
}

/** Whether a setting has any effect beside these others. */
export const applies = ({ only_with }, values) => !only_with || (values[only_with[0]] ?? null) === only_with[1];

/**
 * A line for each of `items`, which can be added and removed. `fieldsOf(item, changed, redraw)` gives a line's
 * controls, which either change their item and call `changed`, or give `redraw` another.
 */
export function editableList(noun, items, newItem, fieldsOf, changed = () => {}) {
  const lines = h("div.stack.lines");
  const line = (item) => {
    const redraw = (...others) => {
      const focused = document.activeElement.ariaLabel;
      const [drawn] = others.map(line);
      items.splice(items.indexOf(item), 1, ...others);
      element.replaceWith(...(drawn ? [drawn] : []));
      [...(drawn?.children ?? [])].find((control) => control.ariaLabel === focused)?.focus();
      changed();
    };
    const remove = quietButton("Remove", () => redraw(), { ariaLabel: `Remove this ${noun}` });
    const element = h("div.row", fieldsOf(item, changed, redraw), remove);
    return element;
  };
  const add = () => {
    items.push(newItem());
    lines.appendChild(line(items.at(-1))).firstChild.focus();
    changed();
  };
  return {
    items,
    element: h("div.stack.lines", fill(lines, items.map(line)), h("p", quietButton(`Add a ${noun}`, add))),
  };
}

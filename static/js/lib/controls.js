// Form controls that follow from declared settings.

import { h } from "./dom.js";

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

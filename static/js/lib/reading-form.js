// How a file was read, and the form that has it read another way.

import { BY_COLUMN, columnOverrides, EVERY_COLUMN } from "./column-overrides.js";
import { control, labelled, read, write } from "./controls.js";
import { declared } from "./declared.js";
import { form, h, select, table } from "./dom.js";
import { counted, list } from "./format.js";

const ENCODINGS =
  "utf-8 utf-16le windows-1250 windows-1251 windows-1252 windows-874 macintosh shift_jis gbk big5 euc-kr".split(" ");
const FORMATS = { text: "Text", arff: "ARFF", workbook: "A workbook", parquet: "Parquet" };
const AUTOMATIC = "automatic";

/** The lines left out, each with a box that moves its number between the two fields of lines. */
function leftOut({ left_out = [], n_left_out }, keep, skip) {
  const toggle = (input, line, isIn) =>
    write(input, [...read(input).filter((n) => n !== `${line}`), ...(isIn ? [line] : [])]);
  const box = (line, isAsked) => {
    const onchange = ({ target }) => toggle(isAsked ? skip : keep, line, isAsked !== target.checked);
    return h("input", { type: "checkbox", ariaLabel: `Put line ${line} back`, onchange });
  };
  const lines = left_out.map(({ line, reason, text }) => [
    reason === "empty" ? "" : box(line, reason === "as asked"),
    line,
    reason,
    text,
  ]);
  const unlisted = n_left_out > lines.length ? `, of which ${lines.length} are listed` : "";
  return [
    h("h3", n_left_out ? `${counted(n_left_out, "line")} left out${unlisted}` : "No line was left out."),
    n_left_out > 0 && table("Lines left out", ["Put back", "Line", "Why", "Text"], lines),
  ];
}

/** One box undoes every code for missing that was guessed. */
function guessedCodes(columns, missing) {
  const codes = [...new Set(columns.filter((each) => each.found_codes).flatMap((each) => each.missing_codes))];
  const onchange = ({ target }) => (target.checked ? missing.set(EVERY_COLUMN, []) : missing.delete(EVERY_COLUMN));
  return codes.length > 0 && labelled(`Count ${list(codes)} as real`, h("input", { type: "checkbox", onchange }));
}

/** `options` are the overrides so far. `onSubmit` gets the new ones. A file that was refused has no `dataset`. */
export function readingForm(options, dataset, onSubmit) {
  const found = dataset?.reading ?? {};
  const isText = (found.format ?? "text") === "text";
  const isOffered = {
    separator: isText,
    encoding: !dataset || found.encoding != null,
    sheet: !dataset || found.sheets.length > 1,
  };
  const inputOf = (setting) => {
    const { name, label, labels, kind } = setting;
    if (kind === "numbers") return write(control(setting), options[name]);
    const choices =
      { encoding: ENCODINGS, sheet: found.sheets }[name]?.map((text) => [text, text]) ?? Object.entries(labels);
    const finding = found[name] == null ? "Find out" : `Found: ${labels[found[name]] ?? found[name]}`;
    if (!choices.length) return Object.assign(write(control(setting), options[name]), { placeholder: finding });
    return select(label, [[AUTOMATIC, finding], ...choices], String(options[name] ?? AUTOMATIC));
  };
  const settings = declared.forms.reading.filter(({ name }) => isOffered[name] ?? !BY_COLUMN.includes(name));
  const inputs = Object.fromEntries(settings.map((setting) => [setting.name, inputOf(setting)]));
  const chosen = Object.fromEntries(BY_COLUMN.map((name) => [name, new Map(Object.entries(options[name] ?? {}))]));
  const submit = () => {
    const entries = Object.entries(inputs).map(([name, input]) => [name, input.options ? input.value : read(input)]);
    const given = Object.fromEntries(entries.filter(([, value]) => value !== AUTOMATIC));
    // What was said of one sheet's lines and columns is not true of another's.
    if (dataset && given.sheet && given.sheet !== found.sheet)
      return onSubmit({ ...given, keep_lines: [], skip_lines: [] });
    onSubmit({ ...given, ...Object.fromEntries(BY_COLUMN.map((name) => [name, Object.fromEntries(chosen[name])])) });
  };
  return form(
    "Read it again",
    submit,
    dataset && [guessedCodes(dataset.columns, chosen.missing), leftOut(found, inputs.keep_lines, inputs.skip_lines)],
    h(
      "div.fields",
      settings.map(({ name, label }) => labelled(label, inputs[name])),
    ),
    columnOverrides(dataset?.columns, chosen),
  );
}

export function readingReport({ reading, warnings, n_rows, columns }) {
  const size = `${counted(n_rows, "row")} and ${counted(columns.length, "column")}`;
  return [
    h("p", `${FORMATS[reading.format]}${reading.compressed ? ", compressed" : ""}, with ${size}.`),
    warnings.map((warning) => h("p.note.caution", warning)),
  ];
}

// How a file was read, and the form that has it read another way.

import { control, labelled, read, write } from "./controls.js";
import { declared } from "./declared.js";
import { form, h, select, table } from "./dom.js";
import { counted } from "./format.js";

const ENCODINGS = "utf-8 utf-16le windows-1250 windows-1251 windows-1252 shift_jis gbk big5 euc-kr".split(" ");
const FORMATS = { text: "Text", workbook: "A workbook", parquet: "Parquet" };
const AUTOMATIC = "automatic";

/** `options` are the overrides so far, and `found` is what the reading found. `onSubmit` gets the new overrides. */
export function readingForm(options, found, onSubmit) {
  const isText = (found.format ?? "text") === "text";
  const isOffered = { separator: isText, encoding: isText, sheet: !found.format || found.sheets.length > 1 };
  const inputOf = (setting) => {
    const { name, label, labels } = setting;
    const choices =
      { encoding: ENCODINGS, sheet: found.sheets }[name]?.map((text) => [text, text]) ?? Object.entries(labels);
    const finding = found[name] == null ? "Find out" : `Found: ${labels[found[name]] ?? found[name]}`;
    if (!choices.length) return Object.assign(write(control(setting), options[name]), { placeholder: finding });
    return select(label, [[AUTOMATIC, finding], ...choices], String(options[name] ?? AUTOMATIC));
  };
  const settings = declared.forms.reading.filter(({ name }) => isOffered[name] ?? true);
  const inputs = settings.map(inputOf);
  const submit = () => {
    const given = inputs.map((input, i) => [settings[i].name, input.options ? input.value : read(input)]);
    onSubmit(Object.fromEntries(given.filter(([, value]) => value !== AUTOMATIC)));
  };
  const fields = settings.map(({ label }, i) => labelled(label, inputs[i]));
  return form("Read it again", submit, h("div.fields", fields));
}

export function readingReport({ reading, warnings, n_rows, columns }) {
  const { left_out, n_left_out } = reading;
  const lines = left_out.map(({ line, reason, text }) => [line, reason, text]);
  const unlisted = n_left_out > lines.length ? `, of which ${lines.length} are listed` : "";
  const size = `${counted(n_rows, "row")} and ${counted(columns.length, "column")}`;
  return [
    h("p", `${FORMATS[reading.format]}${reading.compressed ? " in gzip" : ""}, with ${size}.`),
    warnings.map((warning) => h("p.note.caution", warning)),
    h("h3", n_left_out ? `${counted(n_left_out, "line")} left out${unlisted}` : "No line was left out."),
    n_left_out > 0 && table("Lines left out", ["Line", "Why", "Text"], lines),
  ];
}

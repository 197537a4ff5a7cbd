// What sets the clusters apart: a heat map, one column's distribution, and a few rules.

import { chartSection } from "../../lib/charts.js";
import { fill, h, quietButton, section, select, table } from "../../lib/dom.js";
import { number, percent } from "../../lib/format.js";
import { named } from "../../lib/palette.js";
import { state, watch } from "../store/state.js";
import { about, part, pick, sampled } from "./parts.js";

const PAGE = 15;

function heatMap({ result: { columns, n_columns, offset }, chart }) {
  const turn = (label, to) =>
    quietButton(label, () => pick({ offset: to }), {
      ariaLabel: `${label} columns`,
      disabled: to < 0 || to >= n_columns,
    });
  const controls = n_columns > PAGE && [
    h("small", `${offset + 1}–${offset + columns.length} of ${number(n_columns)}`),
    turn("Previous", offset - PAGE),
    turn("Next", offset + PAGE),
  ];
  const hint =
    "The most telling columns come first. Those in brackets were not clustered. A yes/no column gives its share of yes. The table adds medians.";
  const onClick = (point) => pick({ column: columns[point.y].name });
  return [chartSection(chart, { controls, onClick }), h("small", hint)];
}

function outcome({ column, caveat, header, texts, clusters, overall }, names) {
  const rows = [...clusters, overall].map(({ size }, i) => [
    i < clusters.length ? named(names, i) : "All",
    number(size),
    percent(size / overall.size),
    ...texts[i],
  ]);
  return section(
    `What each is worth: ${column}`,
    table("Outcome", ["Segment", "Rows", "Share", ...header], rows),
    h("small", caveat),
  );
}

function distribution({ result, chart }) {
  const columns = state.subject.dataset.columns
    .filter(({ kind }) => kind !== "empty" && kind !== "vector")
    .map(({ name }) => [name, name]);
  return chartSection(chart, { controls: select("Column", columns, result.name, (column) => pick({ column })) });
}

function texts(summaries, names) {
  const rows = summaries.map(({ cluster, words, typical_texts }) => [
    named(names, cluster),
    h("span.wrap", words.join(", ")),
    typical_texts.map((text) => h("q.wrap", text)),
  ]);
  const title = "Distinctive words and typical texts";
  return (
    summaries.some(({ words }) => words.length) && section(title, table(title, ["Segment", "Words", "Texts"], rows))
  );
}

function rules({ rules, accuracy, n_sampled }, names) {
  if (!rules.length) return null;
  const rows = rules.map((rule) => [
    named(names, rule.cluster),
    h("span.wrap", rule.text),
    number(rule.n_rows),
    percent(rule.precision),
  ]);
  return section(
    "Rules of thumb",
    h("small", `These thresholds put ${percent(accuracy)} of the rows in the right cluster.${sampled(n_sampled)}`),
    table("Rules", ["Cluster", "When", "Rows", "Right"], rows),
  );
}

export function profilesPanel() {
  const heatRequest = ({ panel: { offset }, subject: { width } }) =>
    about("charts/profile", { offset, limit: PAGE, width });
  const distributionRequest = ({ panel, profile }) => {
    const column = panel.column ?? profile?.value?.result.columns[0]?.name;
    return column && about("charts/distribution", { column });
  };
  const spread = part("profiles", "distribution", distributionRequest, distribution);
  const thresholds = part("profiles", "rules", () => about("rules"), rules);
  const means = part("profiles", "profile", heatRequest, heatMap);
  // A table of nothing but vectors has no column to profile.
  watch(["profile.value"], (profile) => {
    means.hidden = spread.hidden = profile?.result.n_columns === 0;
  });
  const [worth, words] = [h("div"), h("div.texts")];
  watch(["summaries.value", "picture.session.cluster_names"], (found, names) =>
    fill(words, found && texts(found, names)),
  );
  watch(["outcome.value", "picture.session.cluster_names"], (found, names) =>
    fill(worth, found && outcome(found, names)),
  );
  return [worth, words, means, h("div.halves", spread, thresholds)];
}

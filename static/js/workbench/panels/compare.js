// The clusters against a grouping that is already known: a column with few values, or another session.

import { h, select, table } from "../../lib/dom.js";
import { counted, number, score } from "../../lib/format.js";
import { named } from "../../lib/palette.js";
import { keepLoaded } from "../store/loads.js";
import { state, watch } from "../store/state.js";
import { about, part, pick } from "./parts.js";

/** Each is a query, as JSON, and its text. */
function choices({ subject, others, groupings }) {
  const columns = groupings?.value ?? [];
  const sessions = others?.value?.filter(({ id }) => id !== subject.session.id) ?? [];
  return [
    ...columns.map((name) => [JSON.stringify({ column: name }), name]),
    ...sessions.map(({ id, title }) => [JSON.stringify({ session: id }), `Run: ${title}`]),
  ];
}

const chosen = (state) => (choices(state).find(([value]) => value === state.panel.against) ?? choices(state)[0])?.[0];

function crossTable(found, names) {
  const rows = found.counts.map((counts, i) => {
    const most = Math.max(...counts, 1);
    return [named(names, i), ...counts.map((n) => (n === most ? h("strong", number(n)) : number(n)))];
  });
  const leftOut = found.n_left_out ? ` Not counted: ${counted(found.n_left_out, "row")} without a group.` : "";
  const menu = select("Compare with", choices(state), chosen(state), (against) => pick({ against }));
  return h(
    "section.stack",
    h("div.row", h("h2", "Clusters against"), menu),
    h("p", h("strong", `Adjusted Rand index ${score(found.adjusted_rand_index)}`), `: ${found.agreement}.`),
    table("Cross-table", ["Cluster", ...found.levels], rows),
    h("small", `The index is 1 for the same grouping, and about 0 for unrelated ones.${leftOut}`),
  );
}

export function comparePanel() {
  const isOpen = ({ subject }) => subject?.tab === "compare";
  keepLoaded("others", (state) => {
    const { dataset, session } = state.subject ?? {};
    return isOpen(state) && session.is_owner && { path: `datasets/${dataset.id}/sessions`, session: session.id };
  });
  keepLoaded("groupings", (state) => isOpen(state) && { path: `sessions/${state.subject.session.id}/groupings` });
  const isKnown = ({ others, groupings }) => !others?.busy && !groupings?.busy;
  const request = (state) => isKnown(state) && chosen(state) && about("cross-table", JSON.parse(chosen(state)));
  const content = part("compare", "crossTable", request, crossTable);
  const nothing = h(
    "p",
    "There is nothing to compare with yet: no column with few values, and no other session. Change a setting to start another.",
  );
  watch([(state) => isOpen(state) && isKnown(state) && !chosen(state)], (isEmpty) => {
    [content.hidden, nothing.hidden] = [isEmpty, !isEmpty];
  });
  return [content, nothing];
}

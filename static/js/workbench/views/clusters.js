// A card for each cluster: its mark, its name, its size, what sets it apart and, among the segments, what it is worth.

import { queue } from "../../lib/async.js";
import { labelled } from "../../lib/controls.js";
import { $, fill, h, openDialog, quietButton, select } from "../../lib/dom.js";
import { counted, number, percent } from "../../lib/format.js";
import { colour, mark } from "../../lib/palette.js";
import { showSlide } from "../dialogs/downloads.js";
import { amend, go, mayChange, outcomeOf } from "../store/actions.js";
import { keepLoaded } from "../store/loads.js";
import { keepOnly, membersOf, setAside } from "../store/rows.js";
import { state, update, watch } from "../store/state.js";
import { isSegments } from "../store/url-state.js";

const SETTLE_MILLISECONDS = 120;
const N_SHOWN = 12;
const inTurn = queue();

const usualName = (cluster) => `Cluster ${cluster + 1}`;
const fields = () => [...$("clusters").querySelectorAll("textarea")];

function card(session, cluster) {
  const name = h("textarea.grow", {
    ariaLabel: `Name of cluster ${cluster + 1}`,
    title: "Rename",
    rows: 1,
    maxLength: 200,
    spellcheck: false,
    value: session.cluster_names[cluster],
    readOnly: !session.is_owner,
    onchange: rename,
    onkeydown: (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      rename();
    },
  });
  const menu = quietButton("⋯", () => showMenu(cluster), { ariaLabel: `More for cluster ${cluster + 1}` });
  const bar = h("div.share", { style: { background: colour(cluster) } });
  const heading = h("div.row", mark(cluster), name, h("small.size"), mayChange(state.picture) && menu);
  return h("div.card.stack.cluster", heading, bar, h("p.worth"), h("p.muted.line"));
}

/** The fields are the truth while their session is on screen: an answer to an earlier rename never overwrites them. */
function rename() {
  const { session } = state.picture;
  for (const [i, field] of fields().entries()) field.value = field.value.replace(/\s+/g, " ").trim() || usualName(i);
  const cluster_names = fields().map((field) => field.value);
  inTurn(() => amend(session, "PATCH", "", { cluster_names }));
}

function useSuggested(isWanted) {
  for (const [i, field] of fields().entries())
    if (isWanted(i, field)) field.value = state.summaries.value[i].suggested_name;
  $("dialog").close();
  rename();
}

function showMenu(cluster) {
  const { session } = state.picture;
  const suggested = session.is_owner && state.summaries?.value?.[cluster]?.suggested_name;
  const action = (title, onclick, line) => [h("button", { onclick }, title), h("small", line)];
  const withRows = (act) => async () => act(await membersOf(cluster));
  openDialog(
    session.cluster_names[cluster],
    h(
      "div.downloads",
      suggested && action("Use the suggested name", () => useSuggested((i) => i === cluster), suggested),
      action("Cluster only these rows", withRows(keepOnly), "Split this cluster further."),
      action("Set these rows aside", withRows(setAside), "Fit the others again. They can be put back under Rows."),
    ),
  );
}

function drawCards() {
  const { session } = state.picture;
  fill($("clusters"), ...session.cluster_names.map((_, i) => card(session, i)));
}

function drawFacts(_, step, n_rows, summaries, outcome, allCards) {
  const cards = [...$("clusters").children];
  for (const [i, card] of cards.entries()) {
    const [size, part] = [step?.sizes[i] ?? 0, (name) => card.querySelector(`.${name}`)];
    const worth = !outcome?.busy && outcome?.value?.clusters[i];
    fill(part("size"), `${counted(size, "row")} · ${percent(size / n_rows)}`);
    fill(part("worth"), worth && [h("strong", worth.line), h("br"), h("small", worth.detail)]).hidden = !outcome?.value;
    part("share").style.width = `${(100 * size) / n_rows}%`;
    if (!summaries?.busy) fill(part("line"), step ? summaries?.value?.[i]?.line : "No row has been assigned yet.");
    card.hidden = i >= N_SHOWN && !allCards;
  }
  const toggle = quietButton(allCards ? "Show fewer" : `Show all ${number(cards.length)}`, () =>
    update({ allCards: !allCards }),
  );
  fill($("more-cards"), toggle).hidden = cards.length <= N_SHOWN;
  $("clusters").ariaBusy = Boolean(summaries?.busy);
}

function drawBar({ columns }, outcome, isUnnamed, error) {
  const options = columns.filter(({ kind, usable }) => usable && kind !== "vector").map(({ name }) => [name, name]);
  const menu = select("Outcome", [["", "Choose a column"], ...options], outcome ?? "", (name) =>
    go({ outcome: name }, { replace: true }),
  );
  const hadFocus = document.activeElement.ariaLabel === "Outcome";
  fill(
    $("about-cards"),
    labelled("What is each worth?", menu, "row"),
    h("small.grow", error),
    isUnnamed && quietButton("Suggest names", () => useSuggested((i, field) => field.value === usualName(i))),
    quietButton("Picture for a slide", () => showSlide()),
  );
  if (hadFocus) menu.focus();
}

export function setUpClusters() {
  const about = (name, { session, assigned }, query) =>
    assigned && { path: `sessions/${session.id}/${name}`, query: { iteration: assigned.iteration, ...query } };
  const outcome = ({ picture }) => (isSegments(picture.place) ? outcomeOf(picture) : null);
  const isUnnamed = ({ picture: { session }, summaries }) =>
    session.is_owner &&
    summaries?.value &&
    !summaries.busy &&
    session.cluster_names.some((name, i) => name === usualName(i));
  watch(["picture.session.id"], drawCards);
  keepLoaded("summaries", ({ picture }) => about("clusters", picture), SETTLE_MILLISECONDS);
  keepLoaded("outcome", (state) => outcome(state) && about("outcome", state.picture, { column: outcome(state) }));
  watch(
    ["picture.session.id", "picture.assigned", "picture.scene.n_rows", "summaries", "outcome", "allCards"],
    drawFacts,
  );
  watch(["picture.dataset", outcome, (state) => Boolean(isUnnamed(state)), "outcome.error"], drawBar);
}

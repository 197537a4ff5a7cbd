// A card for each cluster: its mark, its name, its size, what sets it apart and, among the segments, what it is worth.

import { isPlain } from "../../lib/columns.js";
import { labelled } from "../../lib/controls.js";
import { $, fill, h, openDialog, quietButton, select } from "../../lib/dom.js";
import { counted, number, percent } from "../../lib/format.js";
import { colour, mark } from "../../lib/palette.js";
import { showSlide } from "../dialogs/downloads.js";
import { go, mayChange, outcomeOf } from "../store/actions.js";
import { keepLoaded } from "../store/loads.js";
import { keepOnly, membersOf, setAside } from "../store/rows.js";
import { state, update, watch } from "../store/state.js";
import { isSegments } from "../store/url-state.js";
import { nameField, rename, showName } from "./name-field.js";

const SETTLE_MILLISECONDS = 120;
const N_SHOWN = 12;

const usualName = (cluster) => `Cluster ${cluster + 1}`;

function card(cluster) {
  const menu = quietButton("⋯", () => showMenu(cluster), { ariaLabel: `More for cluster ${cluster + 1}` });
  const bar = h("div.share", { style: { background: colour(cluster) } });
  const heading = h("div.row", mark(cluster), nameField(cluster), h("small.size"), mayChange(state.picture) && menu);
  return h(
    "div.card.stack.cluster",
    heading,
    bar,
    h("p.worth"),
    h("img.picture", { alt: `Centroid ${cluster + 1}`, hidden: true }),
    h("p.muted.line"),
    h("p.muted.words"),
    h("q.muted.segments"),
  );
}

function useSuggested(isWanted) {
  const wanted = state.summaries.value.filter(({ cluster }) => isWanted(cluster));
  $("dialog").close();
  rename(Object.fromEntries(wanted.map(({ cluster, suggested_name }) => [cluster, suggested_name])));
}

function drawNames() {
  for (const [cluster, field] of $("clusters").querySelectorAll("textarea").entries()) showName(field, cluster);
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
  fill($("clusters"), ...session.cluster_names.map((_, i) => card(i)));
}

function drawWords(card, { line = "", words = [], typical_texts: [text] = [] } = {}) {
  const more = words.length > 0 && !line.startsWith("about ") && `Words: ${words.slice(0, 5).join(", ")}`;
  fill(card.querySelector(".line"), line);
  fill(card.querySelector(".words"), more).hidden = !more;
  fill(card.querySelector("q"), text).hidden = !text;
}

function drawFacts(_, step, n_rows, summaries, outcome, allCards, pictures) {
  const cards = [...$("clusters").children];
  for (const [i, card] of cards.entries()) {
    const [size, part] = [step?.sizes[i] ?? 0, (name) => card.querySelector(`.${name}`)];
    const worth = !outcome?.busy && outcome?.value?.clusters[i];
    fill(part("size"), `${counted(size, "row")} · ${percent(size / n_rows)}`);
    fill(part("worth"), worth && [h("strong", worth.line), h("br"), h("small", worth.detail)]).hidden = !outcome?.value;
    part("share").style.width = `${(100 * size) / n_rows}%`;
    if (pictures[i]) part("picture").src = pictures[i];
    [part("picture").hidden, part("line").hidden] = [!pictures[i], Boolean(pictures[i])];
    if (!summaries?.busy) drawWords(card, step ? summaries?.value?.[i] : { line: "No row has been assigned yet." });
    card.hidden = i >= N_SHOWN && !allCards;
  }
  const toggle = quietButton(allCards ? "Show fewer" : `Show all ${number(cards.length)}`, () =>
    update({ allCards: !allCards }),
  );
  fill($("more-cards"), toggle).hidden = cards.length <= N_SHOWN;
  $("clusters").ariaBusy = Boolean(summaries?.busy);
}

function drawBar({ columns }, outcome, isUnnamed, error) {
  const options = columns.filter(isPlain).map(({ name }) => [name, name]);
  const menu = select("Outcome", [["", "Choose a column"], ...options], outcome ?? "", (name) =>
    go({ outcome: name }, { replace: true }),
  );
  const hadFocus = document.activeElement.ariaLabel === "Outcome";
  fill(
    $("about-cards"),
    labelled("What is each worth?", menu, "row"),
    h("small.grow", error),
    isUnnamed &&
      quietButton("Suggest names", () => useSuggested((i) => state.picture.session.cluster_names[i] === usualName(i))),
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
  watch(["picture.session"], drawNames);
  keepLoaded("summaries", ({ picture }) => about("clusters", picture), SETTLE_MILLISECONDS);
  keepLoaded("outcome", (state) => outcome(state) && about("outcome", state.picture, { column: outcome(state) }));
  watch(
    [
      "picture.session.id",
      "picture.assigned",
      "picture.scene.n_rows",
      "summaries",
      "outcome",
      "allCards",
      "picture.pictures",
    ],
    drawFacts,
  );
  watch(["picture.dataset", outcome, (state) => Boolean(isUnnamed(state)), "outcome.error", "n_failures"], drawBar);
}

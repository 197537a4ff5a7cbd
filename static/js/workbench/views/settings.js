// The settings form. It shows the session on screen; a change starts another.

import { applies, control, labelled, read, write } from "../../lib/controls.js";
import { declared } from "../../lib/declared.js";
import { $, fill, h, report } from "../../lib/dom.js";
import { number } from "../../lib/format.js";
import { showFilters } from "../dialogs/filters.js";
import { change, mayChange, settingsOf } from "../store/actions.js";
import { state, update, watch } from "../store/state.js";

const BY_HAND = "by hand";
const SETTINGS = declared.forms.settings.filter(({ label }) => label);

/** Each setting with a label gets a control: where the template has a place for it, or else under "More settings". */
function addControls() {
  for (const setting of SETTINGS.filter(({ name }) => !$("settings").elements.namedItem(name))) {
    const row = labelled(setting.label, control(setting), "setting");
    const place = $("settings").querySelector(`[data-setting="${setting.name}"]`);
    row.classList.add(...(place?.classList ?? []));
    if (place) place.replaceWith(row);
    else $("more").lastElementChild.append(row);
  }
}

/** What is being typed is not drawn over when a session arrives. */
function markTyping({ type, target }) {
  target.toggleAttribute("data-typing", type === "input");
}

function onChange({ target }) {
  if (!target.name) return;
  if (!target.checkValidity()) {
    report(new Error(`${target.labels[0].textContent}: ${target.validationMessage}`));
    update({ draft: { ...state.draft } }); // puts the value in use back
  } else change({ [target.name]: read(target) });
}

function drawSettings() {
  const [settings, { elements }] = [settingsOf(state), $("settings")];
  const byHand = Array.isArray(settings.init);
  $("init").lastChild.hidden = !byHand;
  for (const setting of SETTINGS) {
    const input = elements.namedItem(setting.name);
    if (!input.hasAttribute("data-typing")) write(input, settings[setting.name]);
    input.closest(".setting, label").hidden = !applies(setting, settings);
  }
  if (byHand) $("init").value = BY_HAND;
  fill($("init-line"), byHand ? "Centroids that were given, or placed on the plot." : declared.starts[settings.init]);
  const [{ n_rows }, { n_rows_left_out }] = [state.picture.dataset, state.picture.session.changes];
  fill($("rows"), n_rows_left_out ? `${number(n_rows - n_rows_left_out)} left` : "All", h("small", "Filter…"));
  for (const input of elements)
    if (!input.closest("#columns, #find, #only-chosen")) input.disabled = !mayChange(state.picture);
}

export function setUpSettings() {
  const { choices } = SETTINGS.find(({ name }) => name === "init");
  $("init").append(...[...choices, BY_HAND].map((name) => h("option", name)));
  addControls();
  for (const type of ["input", "change", "focusout"]) $("settings").addEventListener(type, markTyping);
  $("settings").onchange = onChange;
  $("settings").onsubmit = (event) => event.preventDefault();
  $("fewer").onclick = () => settingsOf(state).k > 1 && change({ k: settingsOf(state).k - 1 });
  $("further").onclick = () => change({ k: settingsOf(state).k + 1 });
  $("rows").onclick = () => showFilters();
  $("reseed").onclick = () => change({ seed: settingsOf(state).seed + 1 });
  watch(["picture.session", "draft", "n_failures"], drawSettings);
}

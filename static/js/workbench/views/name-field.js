// The field in which a cluster is named. It saves as the user types, and shows only what was saved once they stop.

import { postponed } from "../../lib/async.js";
import { h } from "../../lib/dom.js";
import { amend, fail } from "../store/actions.js";
import { state } from "../store/state.js";

const typing = postponed(400);
const unsaved = new WeakMap();

/** `names` is by cluster. Only those are changed, so that another tab's stay. An empty one goes back to the usual. */
export function rename(names, { session, step } = state.picture) {
  const save = () => amend(session, "PATCH", "", { names, iteration: step.iteration });
  const refused = (error) => fail(new Error(`The name was not saved. ${error.message}`), () => save().catch(refused));
  return save().catch(refused);
}

export function nameField(cluster) {
  const edited = () => {
    const [edit, picture] = [{}, state.picture];
    unsaved.set(field, edit);
    typing.soon(async () => {
      const n_failures = state.n_failures;
      await rename({ [cluster]: field.value.replace(/\s+/g, " ").trim() }, picture);
      if (unsaved.get(field) === edit) unsaved.delete(field);
      showName(field, cluster, state.n_failures > n_failures);
    });
  };
  const field = h("textarea.grow", {
    ariaLabel: `Name of cluster ${cluster + 1}`,
    title: "Rename",
    rows: 1,
    maxLength: 200,
    spellcheck: false,
    readOnly: !state.picture.session.is_owner,
    oninput: edited,
    onblur: () => typing.now() ?? showName(field, cluster),
    onkeydown: (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      typing.now();
    },
  });
  return field;
}

/** A field that is being typed in is left alone, unless what it holds was refused. */
export function showName(field, cluster, isRefused = false) {
  if (unsaved.has(field) || !field.isConnected) return;
  if (field !== document.activeElement || isRefused) field.value = state.picture.session.cluster_names[cluster];
}

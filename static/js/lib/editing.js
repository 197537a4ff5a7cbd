// The buttons that rename and delete what is stored.

import { send } from "./api.js";
import { form, h, openDialog, quietButton } from "./dom.js";

/** They act on everything at `paths`, and then call `onDone`. */
export function editing(paths, name, loss, onDone) {
  const done = async (method, body) => {
    for (const path of paths) await send(method, path, body);
    await onDone();
  };
  const rename = () => {
    const input = h("input.grow", { value: name, ariaLabel: "Name", required: true, maxLength: 200 });
    const submit = () => done("PATCH", { name: input.value });
    openDialog("Rename", form("Rename", submit, input));
    input.select();
  };
  const remove = () => {
    const confirm = h("button.primary", { onclick: () => done("DELETE") }, "Delete for good");
    openDialog(`Delete ${name}?`, h("p", loss), h("p", confirm));
  };
  return [
    quietButton("Rename", rename, { ariaLabel: `Rename ${name}` }),
    quietButton("Delete", remove, { ariaLabel: `Delete ${name}` }),
  ];
}

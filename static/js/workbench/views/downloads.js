// The files that a session hands on.

import { address, check, get } from "../../lib/api.js";
import { declared } from "../../lib/declared.js";
import { copyable, h, openDialog } from "../../lib/dom.js";
import { waitFor } from "../store/state.js";

export async function showDownloads({ session, step }) {
  const onScreen = h("input", { type: "checkbox" });
  const line = ({ name: file, title, line: use }, i) => {
    const path = `sessions/${session.id}/${file}`;
    const onclick = async (event) => {
      event.preventDefault();
      const href = address(path, { iteration: onScreen.checked ? step.iteration : null });
      await waitFor(check(href));
      h("a", { href, download: "" }).click();
    };
    const link = h(i ? "a.button" : "a.button.primary", { href: address(path), onclick }, title);
    return [link, h("small", use)];
  };
  const command = h("div.stack", h("h3", "The command that gives the same clusters"));
  openDialog(
    "Download",
    h("p", "Downloads are of the finished run. Each chart's “Table or image” button saves its picture."),
    !step.last && h("label.row", onScreen, `Use iteration ${step.iteration}, as it is on screen, instead`),
    h("div.downloads", declared.downloads.map(line)),
    command,
  );
  command.append(copyable("Command", (await get(`sessions/${session.id}/command`)).command));
}

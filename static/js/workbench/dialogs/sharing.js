// The read-only link to this run, and every other live link to its file.

import { get } from "../../lib/api.js";
import { copyable, h, openDialog } from "../../lib/dom.js";
import { counted } from "../../lib/format.js";
import { linkList } from "../../lib/links.js";
import { amend, link } from "../store/actions.js";
import { state } from "../store/state.js";

export async function showSharing() {
  const { dataset, session } = state.picture;
  const links = session.is_owner ? (await get("links")).filter(({ file_id }) => file_id === dataset.file_id) : [];
  const { own = [], others = [] } = Object.groupBy(links, ({ session_id }) =>
    session_id === session.id ? "own" : "others",
  );
  const act = (id, method) => amend({ id }, method, "/share").then(showSharing);
  const reveals = h(
    "p",
    `Anyone who has the link and can reach this server can see and download all ${counted(dataset.n_rows, "row")} of `,
    h("strong", dataset.name),
    ", in every column, selected or not. They step through this run on their own, and can change nothing.",
  );
  const key = session.is_owner && !dataset.sample ? own[0]?.share : session.id;
  const make = h("button.primary", { onclick: () => act(session.id, "POST") }, "Make a link");
  const revoke = own.length > 0 && h("p", h("button", { onclick: () => act(session.id, "DELETE") }, "Revoke the link"));
  openDialog(
    "Share",
    dataset.sample ? h("p", "This is a bundled sample, so its link opens for anyone.") : reveals,
    key ? [copyable("Link", link({ session: key })), revoke] : h("p", make),
    others.length > 0 &&
      h(
        "div.note.caution",
        h("h3", "Other live links to this file"),
        linkList(others, (id) => act(id, "DELETE")),
      ),
  );
}

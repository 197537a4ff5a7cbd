// A file's live read-only links, each of which can be revoked.

import { h } from "./dom.js";

/** `revoke` is given a link's session. */
export const linkList = (links, revoke) =>
  links.map(({ session_id, title, share }) =>
    h(
      "div.row",
      h("a.grow.clip", { href: `sessions/${share}` }, title),
      h("button.quiet", { onclick: () => revoke(session_id), ariaLabel: `Revoke the link to ${title}` }, "Revoke"),
    ),
  );

// A dataset's runs, the newest first. Those that nobody has starred, named or shared are folded away.

import { get, send } from "./api.js";
import { queue } from "./async.js";
import { fill, h, quietButton } from "./dom.js";
import { editing } from "./editing.js";
import { counted, percent, score } from "./format.js";

const inTurn = queue();

const when = (seconds) => new Date(seconds * 1000).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

/** A run is scored when its line first comes into sight, since that may mean finishing it. */
function facts(run) {
  const element = h("small");
  const show = (found) =>
    fill(
      element,
      found && `${percent(found.explained)} explained · silhouette ${score(found.silhouette)} · `,
      when(run.created_at),
    );
  const sight = new IntersectionObserver(([{ isIntersecting }]) => {
    if (!isIntersecting) return;
    sight.disconnect();
    inTurn(async () => element.isConnected && show(await get(`sessions/${run.id}/score`))).catch(() => {});
  });
  if (!run.score) sight.observe(element);
  return show(run.score);
}

function line(run, currentId, onEdited) {
  const { id, heading: title, change, cluster_names, is_shared, place } = run;
  const toggle = async () => {
    run.is_starred = (await send("PATCH", `sessions/${id}`, { is_starred: !run.is_starred })).is_starred;
    Object.assign(star, { ariaPressed: run.is_starred, textContent: run.is_starred ? "★" : "☆" });
  };
  const star = quietButton(run.is_starred ? "★" : "☆", toggle, {
    ariaLabel: `Star ${title}`,
    ariaPressed: run.is_starred,
  });
  const [rename, remove] = editing(
    [`sessions/${id}`],
    title,
    "Its iterations, names and shared link go too.",
    onEdited,
  );
  const link = h("a.grow", { href: `sessions/${id}${place}`, title: run.title, ariaCurrent: id === currentId }, title);
  return h(
    "div.run",
    h(
      "div.row",
      star,
      link,
      id === currentId && h("small", "open"),
      is_shared && h("small", "shared"),
      rename,
      id !== currentId && remove,
    ),
    change && h("small", change),
    cluster_names.length > 0 && h("p", cluster_names.join(" · ")),
    facts(run),
  );
}

/** Without a `currentId`, the run that was open last is always shown. */
export async function runList(datasetId, onEdited, currentId) {
  const runs = await get(`datasets/${datasetId}/sessions`);
  const shownId = currentId ?? lastOpen(runs)?.id;
  const { kept = [], others = [] } = Object.groupBy(runs, (run) =>
    run.is_kept || run.id === shownId ? "kept" : "others",
  );
  const lines = (some) => some.map((run) => line(run, currentId, onEdited));
  return [
    lines(kept),
    others.length > 0 && h("details", h("summary", counted(others.length, "unnamed experiment")), lines(others)),
    !runs.length && h("small", "None yet. Open the file to start one."),
  ];
}

export const lastOpen = (runs) => runs.toSorted((a, b) => b.visited_at - a.visited_at)[0];

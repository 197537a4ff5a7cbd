// The work that the server is doing for this person, each piece of which can be cancelled.

import { get, send } from "./api.js";
import { sleep } from "./async.js";
import { fill, h, progress, quietButton } from "./dom.js";

const PAUSE_MILLISECONDS = 1500;
const KINDS = {
  elbow: "Elbow",
  map: "Map",
  finish: "Run",
  starts: "Comparing starts",
  stability: "Stability",
  proof: "Proof",
};

/** It is hidden while there is none, and follows the work for as long as there is any and it is on the page. */
export function runningList() {
  const [element, lines] = [h("section.stack.lines", { hidden: true }), new Map()];
  const lineOf = ({ id, kind, dataset_name }) => {
    const title = `${KINDS[kind] ?? kind}: ${dataset_name}`;
    const cancel = () => send("DELETE", `jobs/${id}`).then(draw);
    return h(
      "div.row",
      h("span.clip", title),
      progress(title),
      quietButton("Cancel", cancel, { ariaLabel: `Cancel ${title}` }),
    );
  };
  const draw = async () => {
    const jobs = await get("jobs");
    const isSame = jobs.length === lines.size && jobs.every(({ id }) => lines.has(id));
    if (!isSame) {
      lines.clear();
      for (const job of jobs) lines.set(job.id, lineOf(job));
      fill(element, h("h2", "Running"), [...lines.values()]).hidden = !jobs.length;
    }
    for (const job of jobs) lines.get(job.id).querySelector("progress").show(job.progress);
    return jobs.length > 0;
  };
  const follow = async () => {
    while ((await draw()) && element.isConnected) await sleep(PAUSE_MILLISECONDS);
  };
  follow().catch(() => {});
  return element;
}

// The page's ways to order work that takes time: only the latest counts, each takes its turn, or it waits for a pause.

/**
 * `work(current, ...given)` as a function of which each call supersedes the one before. `await current(promise)` goes
 * on only if no later call has come, so a late answer is dropped. The superseded call resolves to nothing.
 */
export function latest(work) {
  let supersede;
  return (...given) =>
    new Promise((resolve, reject) => {
      supersede?.();
      let isLatest = true;
      supersede = () => {
        isLatest = false;
        resolve();
      };
      const current = (promise) => Promise.resolve(promise).finally(() => isLatest || new Promise(() => {}));
      work(current, ...given).then(resolve, reject);
    });
}

/** A function that runs each piece of work once those before it have ended. */
export function queue() {
  let last = Promise.resolve();
  return (work) => {
    last = last.then(work, work);
    return last;
  };
}

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** `soon(work)` runs the work after a pause, unless other work has replaced it; `now()` or a closing page ends the pause. */
export function postponed(milliseconds) {
  let [timer, waiting] = [];
  const now = () => {
    const work = waiting;
    waiting = clearTimeout(timer);
    return work?.();
  };
  const soon = (work) => {
    clearTimeout(timer);
    [timer, waiting] = [setTimeout(now, milliseconds), work];
  };
  addEventListener("pagehide", now);
  return { soon, now };
}

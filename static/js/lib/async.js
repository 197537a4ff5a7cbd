// The page's two ways to order work that takes time: only the latest counts, or each takes its turn.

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

// Keeps a screen's data fresh. An answer is kept with the key that it answers, so it is never taken for another's.

import { useContext, useLayoutEffect, useState } from "./lib/hooks.js";
import { createContext } from "./lib/preact.js";

const REFRESH_MS = 2000;
const SLOW_MS = 4000;

/** Holds {role, today, timezone, paused, edits, setToday, setTrouble, edited}; see main.js. */
export const Session = createContext();

export const useSession = () => useContext(Session);

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const shown = () => new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));

/** Calls load until signal aborts or, with once, until it succeeds. onTrouble gets an error, or null once all is well. */
export async function poll({ load, once, signal, onData, onTrouble }) {
  while (!signal.aborted) {
    const slow = setTimeout(() => signal.aborted || onTrouble(new Error("the server does not answer")), SLOW_MS);
    const { data, error } = await load(signal).then((data) => ({ data }), (error) => ({ error }));
    clearTimeout(slow);
    if (signal.aborted) return;
    onTrouble(error ?? null);
    if (!error) onData(data);
    if (!error && once) return;
    await sleep(REFRESH_MS);
    if (document.hidden) await shown();
  }
}

/**
 * Returns the latest {data} of load(signal), and whether it is {stale}: the answer to an earlier key.
 * While paused, each new key and each edit is still loaded once.
 */
export function useFeed(key, load) {
  const { paused, edits, setTrouble } = useSession();
  const [answer, setAnswer] = useState({});
  useLayoutEffect(() => {
    if (paused && answer.key === key && answer.edits === edits) return;
    const running = new AbortController();
    poll({ load, once: paused, signal: running.signal, onData: (data) => setAnswer({ key, edits, data }), onTrouble: setTrouble });
    return () => running.abort();
  }, [key, paused, edits]);
  return { data: answer.data, stale: answer.key !== key };
}

/** Returns the {data} or the {error} of load(signal) for this key, and neither while it loads. */
export function useAnswer(key, load) {
  const [answer, setAnswer] = useState({});
  useLayoutEffect(() => {
    const running = new AbortController();
    const keep = (outcome) => running.signal.aborted || setAnswer({ key, ...outcome });
    load(running.signal).then((data) => keep({ data }), (error) => keep({ error }));
    return () => running.abort();
  }, [key]);
  return answer.key === key ? answer : {};
}

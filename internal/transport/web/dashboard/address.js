// The viewer's choices. They live only in the URL's fragment, so a link shares them and Back undoes them.

import { html } from "./html.js";
import { useLayoutEffect, useState } from "./lib/hooks.js";

const read = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

// What carries over from one screen to the next.
const LASTING = ["range", "from", "to", "rows"];

function addressOf(choices) {
  return `#${new URLSearchParams(Object.entries(choices).filter(([, value]) => value))}`;
}

/** Returns the address of another screen, such as {post: 7}, for the same days. */
export function screen(choices = {}) {
  const now = read();
  return addressOf({ ...Object.fromEntries(LASTING.map((name) => [name, now[name]])), ...choices });
}

/** Goes to an address. Unlike a change of location.hash, this never scrolls. */
export function go(address, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", address === "#" ? location.pathname + location.search : address);
  dispatchEvent(new Event("popstate"));
}

/** Changes some choices of this screen; null clears one. */
export const choose = (changes, options) => go(addressOf({ ...read(), ...changes }), options);

export function useChoices() {
  const [choices, setChoices] = useState(read);
  useLayoutEffect(() => {
    const update = () => setChoices(read());
    addEventListener("popstate", update);
    return () => removeEventListener("popstate", update);
  }, []);
  return choices;
}

/** A link to another screen, whose heading takes the focus. With stay, the page does not scroll to it. */
export function Link({ to, stay = false, children, ...attributes }) {
  const follow = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(screen(to));
    queueMicrotask(() => { // after the new screen is drawn
      document.querySelector("#subject")?.focus({ preventScroll: true });
      if (!stay) scrollTo(0, 0);
    });
  };
  return html`<a href=${screen(to)} onClick=${follow} ...${attributes}>${children}</a>`;
}

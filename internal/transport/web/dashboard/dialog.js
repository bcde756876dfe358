// An edit that shows its effect, and is sent only once it is confirmed.

import { useSession } from "./feed.js";
import { html } from "./html.js";
import { useLayoutEffect, useRef, useState } from "./lib/hooks.js";

/** Returns the open dialog, if any, and open(Kind, props). */
export function useDialog() {
  const [shown, setShown] = useState(null);
  const dialog = shown && html`<${shown.Kind} ...${shown.props} onClose=${() => setShown(null)} />`;
  return [dialog, (Kind, props) => setShown({ Kind, props })];
}

/** Without an effect to show, it cannot be confirmed. problem is an error that keeps the effect from being known. */
export function Confirm({ title, verb, effect, problem, send, onClose, children }) {
  const { edited } = useSession();
  const dialog = useRef();
  const [{ busy, error }, setProgress] = useState({});
  useLayoutEffect(() => dialog.current.showModal(), []);
  const submit = async (event) => {
    event.preventDefault();
    if (busy || !effect) return;
    setProgress({ busy: true });
    try {
      await send();
      dialog.current?.close();
    } catch (error) {
      setProgress({ error });
    }
    edited(); // an edit whose reply was lost may still have been made
  };
  return html`
    <dialog ref=${dialog} class="card" aria-labelledby="dialog-title" onClose=${onClose}>
      <form onSubmit=${submit}>
        <h2 id="dialog-title">${title}</h2>
        ${children}
        <div id="effect" class="effect" role="status">${effect}</div>
        <p class="refusal" role="alert">${(error ?? problem)?.message}</p>
        <div class="controls">
          <button type="button" class="button" onClick=${() => dialog.current.close()}>Cancel</button>
          <button id="confirm" class="button primary" aria-disabled=${Boolean(busy || !effect)}>${verb}</button>
        </div>
      </form>
    </dialog>`;
}

// The frame of a screen, and of each of its parts.

import { saveCSV } from "./csv.js";
import { html, icon } from "./html.js";
import { useLayoutEffect, useRef } from "./lib/hooks.js";

/** A screen's heading, which also names the tab. */
export function Heading({ text, children }) {
  useLayoutEffect(() => {
    document.title = `\u2068${text}\u2069 · viewrank`;
  }, [text]);
  return html`<div class="heading"><h1 id="subject" tabindex="-1"><bdi>${text}</bdi></h1>${children}</div>`;
}

/** A button that keeps the focus when it has nothing more to do, which a disabled one would lose. */
export function Tool({ label, name, onClick }) {
  return html`<button type="button" class="tool" aria-label=${label} title=${label} aria-disabled=${!onClick} onClick=${onClick || undefined}>${icon(name)}</button>`;
}

/**
 * A titled part, whose content comes from body(). While stale it shows none, but keeps its height, so the page stays put.
 * csv() returns the name and the rows of its download.
 */
export function Card({ id, title, note, tools, csv, stale, body, class: more = "" }) {
  const content = useRef();
  const height = stale ? content.current?.getBoundingClientRect().height : undefined;
  return html`
    <section id=${id} class="card ${more}" aria-labelledby="${id}-title" aria-busy=${Boolean(stale)}>
      <header>
        <h2 id="${id}-title">${title}</h2>
        ${note && html`<p class="soft">${note}</p>`}
        <div class="tools">
          ${tools}
          ${csv && html`<${Tool} name="download" label="Download as CSV: ${title}" onClick=${!stale && (() => saveCSV(...csv()))} />`}
        </div>
      </header>
      <div ref=${content} class=${stale ? "loading" : "loaded"} style=${{ height: height ? `${height}px` : "" }}>${!stale && body()}</div>
    </section>`;
}

export const nothing = (text) => html`<p class="nothing">${text}</p>`;

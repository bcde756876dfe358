// Markup as template strings. Whatever is put into one becomes text or an attribute, never markup.

import htm from "./lib/htm.js";
import { h } from "./lib/preact.js";

export const html = htm.bind(h);

/** Sets users' text apart, so that its direction cannot reorder what stands around it. */
export const isolated = (text) => html`<bdi>${text}</bdi>`;

const ICONS = {
  back: "M10 3 5 8l5 5",
  forward: "m6 3 5 5-5 5",
  download: "M8 2v8M4.5 7 8 10.5 11.5 7M3 13.5h10",
  search: "M7 2a5 5 0 1 0 0 10A5 5 0 0 0 7 2m3.7 8.7L14 14",
  pause: "M5.5 3.5v9m5-9v9",
  play: "M5 3v10l8-5z",
};

export const icon = (name) => html`<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=${ICONS[name]} /></svg>`;

// The controls that choose the days, the length of the boards, and a search.

import { choose, go, screen } from "./address.js";
import { html, icon } from "./html.js";
import { useLayoutEffect, useRef } from "./lib/hooks.js";
import { PRESETS, isDay } from "./range.js";
import { BOARDS, ROW_COUNTS } from "./report.js";

const FIRST_PAGES = Object.fromEntries(BOARDS.map((name) => [name, null]));

/** An input that a redraw leaves alone while it is being typed in. */
function Field({ value, ...attributes }) {
  const input = useRef();
  useLayoutEffect(() => {
    if (input.current.value !== value) input.current.value = value;
  }, [value]);
  return html`<input ref=${input} ...${attributes} />`;
}

export function RangePicker({ range, today }) {
  const { preset, from, to } = range;
  const pick = ({ target: { value } }) => choose({ ...FIRST_PAGES, range: value, from: !value && from, to: !value && to });
  const apply = (event) => {
    event.preventDefault();
    const days = Object.fromEntries(new FormData(event.currentTarget));
    if (isDay(days.from) && isDay(days.to)) choose({ ...FIRST_PAGES, ...days });
  };
  return html`
    <select id="range" aria-label="Days" value=${preset ?? ""} onChange=${pick}>
      ${[...PRESETS].map(([value, { label }]) => html`<option value=${value}>${label}</option>`)}
      <option value="">Custom range</option>
    </select>
    ${!preset && html`
      <form class="days" onSubmit=${apply}>
        <${Field} type="date" name="from" aria-label="First day" value=${from} min="1970-01-01" max=${today} required />
        <${Field} type="date" name="to" aria-label="Last day" value=${to} min="1970-01-01" max=${today} required />
        <button class="button">Show</button>
      </form>`}`;
}

export function RowsPicker({ rows }) {
  return html`
    <select id="rows" aria-label="Rows of each board" value=${rows} onChange=${({ target }) => choose({ ...FIRST_PAGES, rows: target.value })}>
      ${ROW_COUNTS.map((count) => html`<option value=${count}>${count} rows</option>`)}
    </select>`;
}

export function SearchBox({ search = "" }) {
  const type = ({ target: { value } }) => go(screen({ search: value }), { replace: search !== "" && value !== "" });
  return html`
    <label class="search">
      ${icon("search")}
      <${Field} id="search" type="search" aria-label="Search posts" placeholder="Search posts" maxlength="255" value=${search} onInput=${type} />
    </label>`;
}

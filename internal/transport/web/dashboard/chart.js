// A chart of days as stacked bars. The pointer or the arrow keys read out one day.

import { compact, longDay, month, shortDay, whole } from "./format.js";
import { html } from "./html.js";
import { useState } from "./lib/hooks.js";

const DATE_LABELS = 4;
const MOVES = { ArrowLeft: -1, ArrowRight: 1, ArrowDown: -7, ArrowUp: 7, Home: -Infinity, End: Infinity };

/** Returns round numbers from at least highest down to 0. */
function gridLines(highest) {
  const least = Math.max(highest / 4, 1);
  const unit = 10 ** Math.floor(Math.log10(least));
  const step = unit * [1, 2, 3, 5, 10].find((times) => times * unit >= least);
  const steps = Math.max(Math.ceil(highest / step), 1);
  return Array.from({ length: steps + 1 }, (_, i) => (steps - i) * step);
}

/**
 * Draws the series, each {field, label}, of days. The days before from are only context, and are faint.
 * before holds the same number of days to compare with, or none.
 */
export function Chart({ label, days, series, before = [], from, today }) {
  const [wanted, setWanted] = useState(Infinity);
  const clamp = (index) => Math.max(0, Math.min(index, days.length - 1));
  const chosen = clamp(wanted);
  const stack = (day, count = series.length) => series.slice(0, count).reduce((total, { field }) => total + day[field], 0);
  const lines = gridLines(Math.max(...[...days, ...before].map((day) => stack(day))));
  const y = (value) => (100 - (100 * value) / lines[0]).toFixed(2);
  const width = days.length > 120 ? 1 : 0.74;
  const bars = (level, faint) => days.map((day, i) => (day.date < from) !== faint ? "" :
    `M${i + (1 - width) / 2} ${y(stack(day, level))}V${y(stack(day, level + 1))}h${width}V${y(stack(day, level))}z`).join("");

  const title = longDay(days[chosen].date) + (days[chosen].date === today ? ", so far" : "");
  const readings = series.map(({ field, label }) => ({ label, field, value: days[chosen][field] }));
  if (before.length) readings.push({ label: longDay(before[chosen].date), field: "before", value: stack(before[chosen]) });

  const point = ({ clientX, currentTarget }) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    setWanted(Math.floor(((clientX - left) / width) * days.length));
  };
  const step = (event) => {
    if (!MOVES[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    setWanted(clamp(chosen + MOVES[event.key]));
  };
  const middle = (index) => `${(100 * (index + 0.5)) / days.length}%`;
  const labelled = Array.from({ length: DATE_LABELS }, (_, i) => Math.floor(((i + 0.5) * days.length) / DATE_LABELS));
  return html`
    <div class="chart">
      <div class="scale" aria-hidden="true">${lines.map((value) => html`<span>${compact(value)}</span>`)}</div>
      <div class="plot" role="slider" tabindex="0" aria-label=${label} aria-valuemin="0" aria-valuemax=${days.length - 1} aria-valuenow=${chosen}
        aria-valuetext="${title}. ${readings.map(({ label, value }) => `${label}: ${whole(value)}`).join(". ")}"
        onPointerMove=${point} onPointerDown=${point} onKeyDown=${step}>
        <svg viewBox="0 0 ${days.length} 100" preserveAspectRatio="none" aria-hidden="true">
          <rect class="cursor" x=${chosen} width="1" height="100" />
          ${series.map(({ field }, level) => html`
            <path class="bar ${field}" d=${bars(level, false)} /><path class="bar faint ${field}" d=${bars(level, true)} />`)}
          <polyline class="before" points=${before.map((day, i) => `${i + 0.5},${y(stack(day))}`).join(" ")} />
        </svg>
        <div class="tip" style=${{ "--at": (chosen + 0.5) / days.length }} data-side=${chosen < days.length / 2 ? "right" : "left"}>
          <strong>${title}</strong>
          ${readings.map(({ label, field, value }) => html`<span><i class="key ${field}" />${label}<b>${whole(value)}</b></span>`)}
        </div>
      </div>
      <div class="dates" aria-hidden="true">
        ${labelled.map((i) => html`<span style=${{ left: middle(i) }}>${(days.length > 200 ? month : shortDay)(days[i].date)}</span>`)}
      </div>
    </div>`;
}

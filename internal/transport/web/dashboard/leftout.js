// The views that were not counted, and why.

import { Card } from "./card.js";
import { Chart } from "./chart.js";
import { counted, percent, sum, whole } from "./format.js";
import { html, isolated } from "./html.js";

export const REASONS = [
  { field: "duplicates", label: "Repeats", why: "The same reader had just been counted for that post." },
  { field: "bots", label: "Bots", why: "A crawler, a link preview or a prefetch." },
  { field: "capped", label: "Capped", why: "One address had had its share of that post's day." },
  { field: "ignored", label: "Ignored", why: "From a page outside site-url, or from ignore-addresses." },
  { field: "unknown", label: "Unknown pages", why: "The page is no post." },
];

export function LeftOut({ report, range, stale }) {
  const columns = ["date", "views", ...REASONS.map(({ field }) => field)];
  const csv = () => [`left-out-${range.chartFrom}-${range.to}`, [columns, ...report.subject.days.map((day) => columns.map((name) => day[name]))]];
  const body = () => {
    const days = report.subject.days.slice(-range.days);
    const arrived = columns.slice(1).reduce((total, field) => total + sum(days, field), 0);
    return html`
      <div class="split">
        <ul class="reasons" role="list">${REASONS.map(({ field, label, why }) => html`
          <li id=${field}>
            <i class="key ${field}" />
            <span class="name"><span class="title">${label}</span><span class="soft">${why}</span></span>
            <span class="soft">${arrived > 0 && percent(sum(days, field) / arrived)}</span>
            <span class="value">${whole(sum(days, field))}</span>
          </li>`)}
        </ul>
        <${Chart} label="Views left out per day" days=${report.subject.days} series=${REASONS} from=${range.from} today=${report.site.today} />
      </div>`;
  };
  const note = `Not in the figures above${range.allTime ? "; the last 365 days" : ""}`;
  return html`<${Card} id="left-out" class="wide" title="Left out" note=${note} csv=${csv} stale=${stale} body=${body} />`;
}

export function ProxyWarning({ address }) {
  return address && html`
    <p id="proxy" class="notice">
      <strong>A proxy seems to be missing from <code>trusted-proxies</code>.</strong> The address ${isolated(address)} forwards
      requests, so its readers share one address and may be capped or taken for repeats. If it is yours, add it to that setting.
    </p>`;
}

export function LeftOutToday({ day }) {
  const reasons = REASONS.filter(({ field }) => day[field]);
  return reasons.length > 0 && html`
    <div id="uncounted" class="notice">
      <strong>Not counted today</strong>
      <ul>${reasons.map(({ field, why }) => html`<li key=${field}><b>${counted(day[field], "view")}:</b> ${why}</li>`)}</ul>
    </div>`;
}

// The subject's figures, and its chart.

import { choose } from "./address.js";
import { Card } from "./card.js";
import { Chart } from "./chart.js";
import { counted, fullDay, longDay, percent, sum, whole } from "./format.js";
import { html } from "./html.js";

const LABELS = { views: "Views", readers: "Readers" };

export const spanText = ({ from, to }) => (from === to ? longDay(from) : `${fullDay(from)} – ${fullDay(to)}`);

// Today is left out of both sides, or every morning would look like a fall.
function comparison({ question: { range }, site, subject }, field) {
  if (range.allTime) return "All time";
  const days = range.days - (range.to === site.today ? 1 : 0);
  if (days === 0) return `${whole(subject.before[0][field])} yesterday`;
  const [now, before] = [subject.days.slice(-range.days), subject.before].map((list) => sum(list.slice(0, days), field));
  const other = range.days === 1 ? "day before" : `prior ${counted(range.days, "day")}`;
  if (!before) return "Nothing to compare with";
  const [way, sign] = now >= before ? ["up", "+"] : ["down", "−"];
  return html`<b class=${way}>${sign}${percent(Math.abs(now / before - 1))}</b> vs. ${other}`;
}

function Figure({ id, label, value, note, ...button }) {
  return html`
    <${button.onClick ? "button" : "div"} id=${id} class="figure" ...${button}>
      <span class="label">${label}</span><span class="amount">${whole(value)}</span><span class="soft">${note}</span>
    <//>`;
}

function figures(report, metric) {
  const { question: { kind, range }, subject } = report;
  const days = subject.days.slice(-range.days);
  const total = (field, allTime) => html`
    <${Figure} id=${field} label=${LABELS[field]} value=${(range.allTime ? allTime : undefined) ?? sum(days, field)}
      note=${range.allTime && allTime === undefined ? "Last 365 days" : comparison(report, field)}
      ...${kind === "site" && { "aria-pressed": field === metric, onClick: () => choose({ metric: field === "readers" && field }) }} />`;
  const best = subject.days.reduce((a, b) => (b[metric] >= a[metric] ? b : a));
  return html`
    <div class="figures">
      ${total("views", subject.viewCount)}
      ${kind === "site" && total("readers", subject.readerCount)}
      ${kind === "post" && !range.allTime && html`
        <${Figure} id="all-time" label="All time" value=${subject.viewCount} note=${subject.live ? `No. ${subject.live.rank} today` : "Views"} />`}
      <${Figure} label="Per day" value=${sum(subject.days, metric) / subject.days.length} note="${LABELS[metric]}, over ${counted(subject.days.length, "day")}" />
      <${Figure} label=${subject.days.length > days.length ? `Best of ${subject.days.length} days` : "Best day"} value=${best[metric]} note=${best[metric] ? longDay(best.date) : `No ${metric}`} />
    </div>`;
}

export function History({ report, range, stale, metric: wanted }) {
  const fields = report?.question.kind === "site" ? ["views", "readers"] : ["views"];
  const metric = fields.includes(wanted) ? wanted : "views";
  const compared = !range.allTime && range.chartFrom === range.from;
  const csv = () => {
    const { days, before } = report.subject;
    const columns = ["date", ...fields];
    const values = (day) => columns.map((column) => day[column]);
    return [`days-${range.chartFrom}-${range.to}`, [
      [...columns, ...(compared ? columns.map((column) => `prior ${column}`) : [])],
      ...days.map((day, i) => [...values(day), ...(compared ? values(before[i]) : [])]),
    ]];
  };
  const legend = compared && html`<span class="soft legend"><i class="key before" />Prior ${counted(range.days, "day")}</span>`;
  return html`<${Card} id="history" class="wide" title=${range.allTime ? "All time" : spanText(range)} tools=${legend} csv=${csv} stale=${stale}
    note=${range.allTime && "The chart shows the last 365 days"} body=${() => html`
      ${figures(report, metric)}
      <${Chart} label="${LABELS[metric]} per day" days=${report.subject.days} before=${compared ? report.subject.before : []}
        series=${[{ field: metric, label: LABELS[metric] }]} from=${range.from} today=${report.site.today} />`} />`;
}

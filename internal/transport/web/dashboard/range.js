// The range of days that the choices name.

const DAY_MS = 86_400_000;
const DEFAULT = "30d";
const MAX_DAYS = 3660; // the longest history that the API gives
const SHORTEST_CHART = 7;

export const addDays = (day, days) => new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);
const length = (from, to) => (Date.parse(to) - Date.parse(from)) / DAY_MS + 1;
export const isDay = (text) => /^(19[7-9]|2\d\d)\d-\d\d-\d\d$/.test(text) && !Number.isNaN(Date.parse(text)) && addDays(text, 0) === text;

const last = (days) => (today) => [addDays(today, 1 - days), today];

export const PRESETS = new Map([
  ["today", { label: "Today", days: last(1) }],
  ["yesterday", { label: "Yesterday", days: (today) => last(1)(addDays(today, -1)) }],
  ["7d", { label: "Last 7 days", days: last(7) }],
  ["30d", { label: "Last 30 days", days: last(30) }],
  ["90d", { label: "Last 90 days", days: last(90) }],
  ["365d", { label: "Last 365 days", days: last(365) }],
  ["month", { label: "This month", days: (today) => [`${today.slice(0, 8)}01`, today] }],
  ["year", { label: "This year", days: (today) => [`${today.slice(0, 5)}01-01`, today] }],
  // Imported totals have no day, so all time is more than any range. Its chart is that of the last year.
  ["all", { label: "All time", days: last(365) }],
]);

/** Returns a range's first and last day and its length, the first day of its chart, and its preset unless it is custom. */
export function rangeOf({ range, from, to }, today) {
  let preset = null;
  if (isDay(from) && isDay(to)) {
    [from, to] = [from, to].map((day) => (day > today ? today : day)).sort();
    if (length(from, to) > MAX_DAYS) from = addDays(to, 1 - MAX_DAYS);
  } else {
    preset = PRESETS.has(range) ? range : DEFAULT;
    [from, to] = PRESETS.get(preset).days(today);
  }
  const days = length(from, to);
  return { preset, from, to, days, allTime: preset === "all", chartFrom: days < SHORTEST_CHART ? addDays(to, -13) : from };
}

// Numbers and days as text. A day is YYYY-MM-DD in the site's zone, whatever the browser's is.

const DAY_MS = 86_400_000;

export const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 }).format;
export const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
export const change = new Intl.NumberFormat("en", { style: "percent", signDisplay: "exceptZero" }).format;

export const score = (n) => (n < 100 ? compact(n) : whole(n));
export const counted = (n, noun) => `${whole(n)} ${noun}${n === 1 ? "" : "s"}`;
export const addDays = (day, days) => new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);

const dayAs = (options) => {
  const { format } = new Intl.DateTimeFormat("en", { ...options, timeZone: "UTC" });
  return (day) => format(Date.parse(day));
};
export const shortDay = dayAs({ month: "short", day: "numeric" });
export const longDay = dayAs({ weekday: "short", month: "short", day: "numeric", year: "numeric" });

/** Returns a new element that holds text. */
export function element(name, textContent = "", className = "") {
  return Object.assign(document.createElement(name), { textContent, className });
}

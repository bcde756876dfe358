// Numbers and days as text. A day is YYYY-MM-DD in the site's zone, whatever the browser's is.

export const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 }).format;
export const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
export const percent = new Intl.NumberFormat("en", { style: "percent", maximumSignificantDigits: 2, maximumFractionDigits: 1, roundingPriority: "lessPrecision" }).format;

export const score = (n) => (n < 100 ? compact(n) : whole(n));
export const counted = (n, noun) => `${whole(n)} ${noun}${n === 1 ? "" : "s"}`;
export const sum = (rows, field = "views") => rows.reduce((total, row) => total + row[field], 0);

const dayAs = (options) => {
  const { format } = new Intl.DateTimeFormat("en", { ...options, timeZone: "UTC" });
  return (day) => format(Date.parse(day));
};
export const shortDay = dayAs({ month: "short", day: "numeric" });
export const month = dayAs({ month: "short", year: "numeric" });
export const fullDay = dayAs({ month: "short", day: "numeric", year: "numeric" });
export const longDay = dayAs({ weekday: "short", month: "short", day: "numeric", year: "numeric" });

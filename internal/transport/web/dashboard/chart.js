// The chart of views per day. The pointer or the arrow keys read out one day.

import { compact, counted, element, longDay, shortDay } from "./format.js";

const [scale, bars, dates, tip] = ["#scale", "#bars", "#dates", "#tip"].map((id) => document.querySelector(id));
const DATE_LABELS = 5;

let days = [];
let chosen = Infinity;

/** Shows a list of {date, views} that ends today. */
export function drawChart(history) {
  days = history;
  const lines = gridLines(Math.max(...days.map((day) => day.views)));
  scale.replaceChildren(...lines.map((views) => element("span", compact(views))));
  bars.replaceChildren(...days.map(({ views }) => {
    const bar = element("span");
    bar.style.height = `${(100 * views) / lines[0]}%`;
    return bar;
  }));
  bars.style.setProperty("--days", days.length);
  bars.ariaValueMax = days.length - 1;
  dates.replaceChildren(...Array.from({ length: DATE_LABELS }, (_, i) =>
    element("span", shortDay(days[Math.round((i * (days.length - 1)) / (DATE_LABELS - 1))].date))));
  choose(chosen);
}

/** Returns round numbers from at least highest down to 0. */
function gridLines(highest) {
  const least = Math.max(highest / 4, 1);
  const unit = 10 ** Math.floor(Math.log10(least));
  const step = unit * [1, 2, 3, 5, 10].find((times) => times * unit >= least);
  const steps = Math.max(Math.ceil(highest / step), 1);
  return Array.from({ length: steps + 1 }, (_, i) => (steps - i) * step);
}

function choose(index) {
  chosen = Math.max(0, Math.min(index, days.length - 1));
  const { date, views } = days[chosen];
  const amount = counted(views, "view") + (chosen === days.length - 1 ? " so far" : "");
  bars.querySelector(".chosen")?.classList.remove("chosen");
  bars.children[chosen].classList.add("chosen");
  bars.ariaValueNow = chosen;
  bars.ariaValueText = `${longDay(date)}: ${amount}`;
  tip.replaceChildren(element("b", amount), longDay(date));
  tip.style.setProperty("--at", (chosen + 0.5) / days.length);
}

for (const type of ["pointermove", "pointerdown"]) {
  bars.addEventListener(type, ({ clientX }) => {
    const { left, width } = bars.getBoundingClientRect();
    choose(Math.floor(((clientX - left) / width) * days.length));
  });
}

bars.addEventListener("keydown", (event) => {
  const move = { ArrowLeft: -1, ArrowRight: 1, ArrowDown: -7, ArrowUp: 7, Home: -Infinity, End: Infinity }[event.key];
  if (!move) return;
  event.preventDefault();
  choose(chosen + move);
});

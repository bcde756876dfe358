// The figures above the chart.

import { change, element, longDay, whole } from "./format.js";

/** The days of history that the figures need: 30 whole ones, the 30 before them, and today. */
export const FIGURE_DAYS = 61;

const sum = (days) => days.reduce((total, day) => total + day.views, 0);

/** Shows the figures of a list of {date, views} that ends today. charted is the part of it in the chart. */
export function drawFigures(history, charted) {
  const past = history.slice(0, -1);
  const best = charted.reduce((a, b) => (b.views >= a.views ? b : a));
  document.querySelector("#figures").replaceChildren(
    figure("Today so far", history.at(-1).views, `${whole(past.at(-1).views)} yesterday`),
    compared(past, 7),
    compared(past, 30),
    figure("Best day shown", best.views, best.views ? longDay(best.date) : "No views"),
  );
}

// Whole days only, or every morning would look like a fall.
function compared(past, days) {
  const [views, before] = [sum(past.slice(-days)), sum(past.slice(-2 * days, -days))];
  const label = `${days} days to yesterday`;
  if (!before) return figure(label, views, `None in the prior ${days}`);
  const text = change(views / before - 1);
  return figure(label, views, element("b", text, { "+": "up", "-": "down" }[text[0]]), ` vs. prior ${days}`);
}

function figure(label, views, ...remark) {
  const [box, note] = [element("div"), element("dd", "", "note")];
  note.append(...remark);
  box.append(element("dt", label), element("dd", whole(views), "amount"), note);
  return box;
}

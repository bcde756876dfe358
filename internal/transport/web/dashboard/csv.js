// Downloads for spreadsheets.

// A spreadsheet runs a cell that starts so, in its full-width form too.
const FORMULA = /^(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;

function cell(value) {
  if (typeof value !== "string") return value ?? "";
  return `"${FORMULA.test(value) ? "'" : ""}${value.replaceAll('"', '""')}"`;
}

/** Saves rows, of which the first names the columns. The byte order mark makes Excel read UTF-8. */
export function saveCSV(name, rows) {
  const text = rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("");
  const href = URL.createObjectURL(new Blob(["\uFEFF", text], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: `viewrank-${name}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

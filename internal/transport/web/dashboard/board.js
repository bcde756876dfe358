// A ranked list of posts. A post keeps its row, so that focus stays and a change of place is seen.

const template = document.querySelector("#row").content.firstElementChild;
const calm = matchMedia("(prefers-reduced-motion: reduce)");

export const POST_FIELDS = "post { id title author { name } tags { name } }";

/** Shows entries of {rank, value, post} in list. format writes a value. */
export function drawBoard(list, entries, format) {
  const before = new Map([...list.children].map((row) => [row.dataset.post, { row, top: row.offsetTop }]));
  const focused = document.activeElement;
  const rows = entries.map(({ rank, value, post }) => {
    const row = before.get(post.id)?.row ?? template.cloneNode(true);
    const part = (name) => row.querySelector(`.${name}`);
    row.dataset.post = post.id;
    part("rank").textContent = rank;
    part("title").textContent = part("title").title = post.title;
    part("byline").textContent = [post.author?.name, post.tags.map((tag) => tag.name).join(", ")].filter(Boolean).join(" · ");
    part("share").style.setProperty("--share", value / entries[0].value);
    const [old, text] = [part("value").textContent, format(value)];
    part("value").textContent = text;
    if (old && old !== text) animate(part("value"), { color: "var(--good)", offset: 0 }, 1200);
    return row;
  });
  if (rows.length === before.size && rows.every((row, i) => row === list.children[i])) return;

  list.replaceChildren(...rows);
  if (list.contains(focused)) focused.focus({ preventScroll: true });
  for (const { row, top } of before.values()) {
    if (row.isConnected) animate(row, { translate: `0 ${top - row.offsetTop}px`, offset: 0 }, 350);
  }
}

function animate(target, from, duration) {
  if (!calm.matches) target.animate([from], { duration, easing: "ease-out" });
}

// Ranked lists of posts, authors and tags.

import { Link, choose } from "./address.js";
import { Card, Tool, nothing } from "./card.js";
import { counted, score, whole } from "./format.js";
import { html, isolated } from "./html.js";
import { useLayoutEffect, useRef } from "./lib/hooks.js";

const TITLES = { posts: "Posts", authors: "Authors", tags: "Tags" };

export const POST_COLUMNS = ["id", "title", "slug", "author", "tags"];
export const postCells = (post) => [Number(post.id), post.title, post.slug, post.author?.name, post.tags.map(({ name }) => name).join(", ")];

/** Joins parts with a separator that stays outside each part's direction. */
export const joined = (parts, separator) => parts.filter(Boolean).flatMap((part, i) => (i ? [separator, part] : [part]));

export function byline({ author, tags }, write = isolated) {
  const names = joined(tags.map(({ name }) => write(name, { tag: name })), ", ");
  return joined([author && write(author.name, { author: author.id }), tags.length && names], " · ");
}

function subjectOf({ post, author, tag }) {
  if (post) return { name: post.title, to: { post: post.id }, details: byline(post) };
  return author ? { name: author.name, to: { author: author.id } } : { name: tag.name, to: { tag: tag.name } };
}

function movement({ rank, previousRank }) {
  const places = Math.abs(previousRank - rank);
  const [way, sign, meaning] = !previousRank ? ["new", "new", "not ranked in the prior range"]
    : previousRank > rank ? ["up", `▲ ${places}`, `up ${counted(places, "place")}`]
    : previousRank < rank ? ["down", `▼ ${places}`, `down ${counted(places, "place")}`]
    : ["same", "", "in the same place"];
  return html`<span class="move ${way}" role="img" aria-label=${meaning} title=${meaning}>${sign}</span>`;
}

/** Shows entries that have a post, an author or a tag. */
export function Rows({ entries, value, format = whole, moves = false }) {
  const list = useRef();
  const focused = document.activeElement;
  useLayoutEffect(() => { // a row that changes its place loses the focus
    if (list.current.contains(focused) && document.activeElement !== focused) focused.focus({ preventScroll: true });
  });
  const highest = Math.max(1, ...entries.map(value));
  return html`
    <ol ref=${list} class="rows" role="list">${entries.map((entry) => {
      const { name, to, details } = subjectOf(entry);
      return html`
        <li key=${Object.values(to)[0]}>
          <${Link} to=${to} class="row" style=${{ "--share": value(entry) / highest }}>
            ${entry.rank && html`<span class="rank">${entry.rank}</span>`}
            <span class="name"><bdi class="title" title=${name}>${name}</bdi>${details && html`<span class="byline">${details}</span>`}</span>
            ${moves && movement(entry)}
            <span class="value">${format(value(entry))}</span>
          <//>
        </li>`;
    })}</ol>`;
}

/** One page of a board. */
export function Board({ name, question, report, stale: otherSubject }) {
  const { range, rows, offsets } = question;
  const stale = otherSubject || report.question.offsets[name] !== offsets[name] || report.question.rows !== rows;
  const entries = stale ? [] : report[name];
  const page = offsets[name] / rows + 1;
  const more = !stale && report[`${name}Next`].length > 0;
  const turn = (to) => () => choose({ [name]: to > 1 && to });
  const pager = (page > 1 || more || stale) && html`
    <span class="soft">${entries.length > 0 && `${whole(entries[0].rank)}–${whole(entries.at(-1).rank)}`}</span>
    <${Tool} name="back" label="Previous ${name}" onClick=${page > 1 && turn(page - 1)} />
    <${Tool} name="forward" label="Next ${name}" onClick=${more && turn(page + 1)} />`;
  const csv = () => [`${name}-${range.allTime ? "all-time" : `${range.from}-${range.to}`}`, [
    ["rank", "prior rank", "views", ...(name === "posts" ? POST_COLUMNS : ["name"])],
    ...entries.map((entry) => [entry.rank, entry.previousRank, entry.views, ...(entry.post ? postCells(entry.post) : [subjectOf(entry).name])]),
  ]];
  return html`<${Card} id=${name} class=${name === "posts" ? "major" : "half"} title=${TITLES[name]} tools=${pager} csv=${csv} stale=${stale}
    body=${() => entries.length
      ? html`<${Rows} entries=${entries} value=${({ views }) => views} moves=${!range.allTime} />`
      : nothing(page > 1 ? "The board ends before this page." : `No ${name} were read in these days.`)} />`;
}

export function Trending({ report, stale }) {
  const csv = () => ["trending", [["rank", "score", ...POST_COLUMNS], ...report.trending.map((e) => [e.rank, e.score, ...postCells(e.post)])]];
  return html`<${Card} id="trending" class="minor" title="Trending now" note="Recent views weigh most" csv=${csv} stale=${stale}
    body=${() => report.trending.length
      ? html`<${Rows} entries=${report.trending} value=${(entry) => entry.score} format=${score} />`
      : nothing("Nothing is being read now.")} />`;
}

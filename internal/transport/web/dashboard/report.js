// Asks for all that the overview shows in one operation, so that its figures are of one moment.

import { ask } from "./api.js";
import { sum } from "./format.js";
import { addDays } from "./range.js";

export const BOARDS = ["posts", "authors", "tags"];
export const ROW_COUNTS = [10, 25, 100];
export const POST = "id title slug status author { id name } tags { name }";

const SITE_DAY = "date views readers duplicates bots capped ignored unknown";
const text = JSON.stringify; // a JSON string is also a GraphQL string

/** Returns what the choices ask for: the kind and id of the subject, the rows of a page, and each board's offset. */
export function questionOf(choices, range) {
  const kind = ["post", "author", "tag"].find((name) => choices[name]) ?? "site";
  const rows = ROW_COUNTS.find((n) => n === Number(choices.rows)) ?? ROW_COUNTS[0];
  const offsets = Object.fromEntries(BOARDS.map((name) => [name, /^[1-9]\d{0,6}$/.test(choices[name]) ? (choices[name] - 1) * rows : 0]));
  return { kind, id: choices[kind], range, rows, offsets };
}

function subjectQuery({ kind, id, range }) {
  const days = (field, fields) => {
    const span = (from, to) => `${field}(from: "${from}", to: "${to}") { ${fields} }`;
    return `days: ${span(range.chartFrom, range.to)} before: ${span(addDays(range.from, -range.days), addDays(range.from, -1))}`;
  };
  const history = days("history", "date views");
  if (kind === "site") return `subject: site { viewCount readerCount ${days("days", SITE_DAY)} } published: posts(first: 1) { totalCount }`;
  if (kind === "tag") return `subject: tag(name: ${text(id)}) { name ${history} }`;
  if (!/^\d{1,18}$/.test(id)) return "";
  if (kind === "author") return `subject: user(id: "${id}") { name viewCount ${history} }`;
  return `subject: post(id: "${id}") { ${POST} url publishedAt viewCount live: ranking(period: DAY) { rank views } ${history} }`;
}

// Boards are asked for by days, and not by period, so that they trail the views just as the histories do.
function boardsQuery({ kind, id, range, rows, offsets }) {
  if (kind === "post") return "";
  const span = range.allTime ? "period: ALL_TIME" : `from: "${range.from}", to: "${range.to}"`;
  const filter = { site: "", author: `filter: { authorId: ${text(id)} }`, tag: `tag: ${text(id)}` }[kind];
  const board = (name, field, more, fields) => `
    ${name}: ${field}(${span} ${more} limit: ${rows} offset: ${offsets[name]}) { rank previousRank views ${fields} }
    ${name}Next: ${field}(${span} ${more} limit: 1 offset: ${offsets[name] + rows}) { rank }`;
  const posts = `${board("posts", range.allTime ? "rankings" : "rankingsBetween", filter, `post { ${POST} }`)}
    trending(${filter} limit: ${rows}) { rank score post { ${POST} } }`;
  if (kind !== "site") return posts;
  return posts + board("authors", "authorRankings", "", "author { id name }") + board("tags", "tagRankings", "", "tag { name }");
}

/** Resolves to the answer to a question. Its subject is missing if there is no such post, author or tag. */
export async function loadReport(question, role, signal) {
  const subject = subjectQuery(question);
  const site = `site { today ${role === "public" ? "" : "untrustedProxy"} }`;
  const report = { question, ...(await ask(`{ ${site} ${subject} ${subject && boardsQuery(question)} }`, {}, signal)) };
  if (report.subject) reconcile(report);
  return report;
}

// The server caches each figure by itself, so a sum can be older than its parts. Views only add up, so the
// larger number is the newer one: a sum is raised to the parts that stand beside it.
function reconcile({ question: { range }, site, subject, posts = [], authors = [], tags = [] }) {
  const raise = (entry, belongs) => (entry.views = Math.max(entry.views, sum(posts.filter(({ post }) => belongs(post)))));
  for (const entry of authors) raise(entry, (post) => post.author?.id === entry.author.id);
  for (const entry of tags) raise(entry, (post) => post.tags.some(({ name }) => name === entry.tag.name));
  if (range.allTime && "viewCount" in subject) subject.viewCount = Math.max(subject.viewCount, sum(posts));
  if (range.to !== site.today) return;

  const today = subject.days.at(-1);
  today.views = Math.max(today.views, subject.live?.views ?? 0);
  if (range.allTime) return;
  const parts = Math.max(sum(posts), sum(authors), ...tags.map(({ views }) => views));
  today.views += Math.max(0, parts - sum(subject.days.slice(-range.days)));
}

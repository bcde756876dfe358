// Posts by status, newest first: the results of a search, and the unlisted pages.

import { choose } from "./address.js";
import { ask } from "./api.js";
import { POST_COLUMNS, Rows, postCells } from "./board.js";
import { Card, Heading, Tool, nothing } from "./card.js";
import { useFeed, useSession } from "./feed.js";
import { counted } from "./format.js";
import { html } from "./html.js";
import { POST } from "./report.js";

export const STATUSES = { PUBLISHED: "Published", UNLISTED: "Unlisted", SCHEDULED: "Scheduled", DRAFT: "Draft" };

const VISIBLE = { public: ["PUBLISHED"], stats: ["PUBLISHED", "UNLISTED"], admin: Object.keys(STATUSES) };
const cursorName = (status) => `after-${status.toLowerCase()}`;

/** Returns the selection of one list, at the page that the choices name. Its alias is the status. */
export function listQuery(status, choices, first = 25) {
  const [search, after] = [choices.search?.trim(), choices[cursorName(status)]].map((value) => JSON.stringify(value || null));
  return `${status}: posts(status: ${status}, first: ${first}, search: ${search}, after: ${after}) {
    totalCount pageInfo { hasNextPage hasPreviousPage endCursor } nodes { ${POST} viewCount }
  }`;
}

export function PostList({ status, list, stale, empty }) {
  const turn = (cursor) => () => choose({ [cursorName(status)]: cursor });
  const page = stale ? {} : list.pageInfo;
  const pager = (stale || page.hasNextPage || page.hasPreviousPage) && html`
    <${Tool} name="back" label="First page: ${STATUSES[status]}" onClick=${page.hasPreviousPage && turn(null)} />
    <${Tool} name="forward" label="Next page: ${STATUSES[status]}" onClick=${page.hasNextPage && turn(page.endCursor)} />`;
  const csv = () => [status.toLowerCase(), [["views", ...POST_COLUMNS], ...list.nodes.map((post) => [post.viewCount, ...postCells(post)])]];
  return html`<${Card} id=${status.toLowerCase()} class="wide" title=${STATUSES[status]} tools=${pager} csv=${csv} stale=${stale}
    note=${!stale && list.totalCount > 0 && `${counted(list.totalCount, "post")}, with views of all time`}
    body=${() => list.nodes.length
      ? html`<${Rows} entries=${list.nodes.map((post) => ({ post }))} value=${({ post }) => post.viewCount} />`
      : nothing(empty)} />`;
}

export function Search({ choices }) {
  const statuses = VISIBLE[useSession().role];
  const query = `{ ${statuses.map((status) => listQuery(status, choices)).join(" ")} }`;
  const { data, stale } = useFeed(query, (signal) => ask(query, {}, signal));
  const found = statuses.filter((status) => data?.[status].totalCount);
  return html`
    <div class="toolbar"><${Heading} text="Search"><p class="soft">By any part of a title or a slug</p><//></div>
    <div class="grid">${(found.length ? found : ["PUBLISHED"]).map((status) => html`
      <${PostList} key=${status} status=${status} list=${data?.[status]} stale=${stale} empty="No post matches." />`)}
    </div>`;
}

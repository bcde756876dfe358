// The screen of what is on no board: unknown pages, offered merges and unlisted posts.

import { Link } from "./address.js";
import { ask } from "./api.js";
import { Card, Heading } from "./card.js";
import { useDialog } from "./dialog.js";
import { DISCOVERY, Progress, UNKNOWN_PAGES, UnknownPages } from "./discovery.js";
import { Merge } from "./edits.js";
import { useFeed, useSession } from "./feed.js";
import { html, isolated } from "./html.js";
import { PostList, listQuery } from "./postlist.js";

const OFFERS = "offeredMerges(limit: 100) { from { id title slug viewCount } into { id title slug viewCount } }";

function Offers({ offers }) {
  const [dialog, open] = useDialog();
  const link = (post) => html`<${Link} to=${{ post: post.id }}>${isolated(post.title)}<//>`;
  const csv = () => ["offered-merges", [["from", "views", "into", "views"], ...offers.map(({ from, into }) => [from.slug, from.viewCount, into.slug, into.viewCount])]];
  return html`
    ${offers.length > 0 && html`<${Card} id="offers" class="wide" title="Offered merges" note="These pages now lead to another post" csv=${csv} body=${() => html`
      <ul class="items" role="list">${offers.map((offer) => html`
        <li key=${offer.from.id}>
          <span class="name"><span>${link(offer.from)} leads to ${link(offer.into)}</span></span>
          <button class="button" onClick=${() => open(Merge, offer)}>Merge</button>
        </li>`)}
      </ul>`} />`}
    ${dialog}`;
}

export function Pages({ choices }) {
  const admin = useSession().role === "admin";
  const query = `{ site { url ${DISCOVERY} ${admin ? `${UNKNOWN_PAGES} ${OFFERS}` : ""} } ${listQuery("UNLISTED", choices)} }`;
  const { data, stale } = useFeed(query, (signal) => ask(query, {}, signal));
  const site = data?.site;
  return html`
    <div class="toolbar"><${Heading} text="Pages"><p class="soft">What is on no board, and why</p><//></div>
    <div class="grid">
      ${site?.discovery && html`<${Card} id="discovery" class="wide" title="Discovery" body=${() => html`<${Progress} ...${site} />`} />`}
      ${admin && html`<${Offers} offers=${site?.offeredMerges ?? []} /><${UnknownPages} pages=${site?.unknownPages} stale=${!site} />`}
      <${PostList} status="UNLISTED" list=${data?.UNLISTED} stale=${stale} empty="No post is unlisted." />
    </div>`;
}

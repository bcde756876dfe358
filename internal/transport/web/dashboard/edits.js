// The admin's edits: make a post, list or unlist it, merge it, and correct a day.

import { go, screen } from "./address.js";
import { ask } from "./api.js";
import { Card } from "./card.js";
import { Confirm, useDialog } from "./dialog.js";
import { useAnswer, useSession } from "./feed.js";
import { counted, longDay, whole } from "./format.js";
import { html, isolated } from "./html.js";
import { useState } from "./lib/hooks.js";
import { listQuery } from "./postlist.js";
import { isDay } from "./range.js";

const named = (post) => html`<strong>${isolated(post.title)}</strong> (${isolated(post.slug)})`;
const goes = (from, to) => html`goes from <b>${whole(from)}</b> to <b>${whole(to)}</b>`;
const typed = (set) => ({ target }) => set(target.value);

export function MakePost({ page, onClose }) {
  const [slug, setSlug] = useState(page.path);
  const [title, setTitle] = useState(page.path);
  const [listed, setListed] = useState(true);
  const input = { slug, title, status: listed ? "PUBLISHED" : "UNLISTED" };
  const effect = slug && title && html`
    <p>Views of ${isolated(slug)} are counted from now on, and it is ${listed ? "on the boards" : "on no board"}.</p>
    <p>It starts at 0, without the ${counted(page.views, "view")} that it had while unknown.</p>`;
  return html`
    <${Confirm} title="Make a post" verb="Make the post" effect=${effect} onClose=${onClose}
      send=${() => ask("mutation($input: CreatePostInput!) { createPost(input: $input) { id } }", { input })}>
      <label>Title<input name="title" dir="auto" required maxlength="255" value=${title} onInput=${typed(setTitle)} /></label>
      <label>Slug<input name="slug" dir="auto" required maxlength="255" value=${slug} onInput=${typed(setSlug)} /></label>
      <label class="choice"><input type="checkbox" checked=${listed} onChange=${() => setListed(!listed)} />List it on the boards</label>
    <//>`;
}

function SetListing({ post, onClose }) {
  const [verb, status, joins] = post.status === "PUBLISHED" ? ["Unlist", "UNLISTED", "leaves"] : ["List", "PUBLISHED", "joins"];
  const effect = html`
    <p>${named(post)} ${joins} the boards, the public lists, and the figures of its author and tags, with its <b>${counted(post.viewCount, "view")}</b>.</p>
    <p>It is still counted, and the site's total stays as it is.</p>`;
  return html`<${Confirm} title="${verb} this post" verb=${verb} effect=${effect} onClose=${onClose}
    send=${() => ask("mutation($id: ID!, $status: PostStatus) { updatePost(id: $id, input: {status: $status}) { id } }", { id: post.id, status })} />`;
}

function PostPicker({ except, chosen, onPick }) {
  const [search, setSearch] = useState("");
  const query = `{ ${["PUBLISHED", "UNLISTED"].map((status) => listQuery(status, { search }, 6)).join(" ")} }`;
  const { data, error } = useAnswer(query, (signal) => ask(query, {}, signal));
  const posts = data && Object.values(data).flatMap(({ nodes }) => nodes).filter(({ id }) => id !== except.id);
  return html`
    <label>Merge it into<input name="search" type="search" dir="auto" placeholder="Search posts" value=${search} onInput=${typed(setSearch)} /></label>
    <div class="picker" role="radiogroup" aria-label="Posts found">
      ${posts?.map((post) => html`
        <label key=${post.id} class="choice">
          <input type="radio" name="into" checked=${post.id === chosen?.id} onChange=${() => onPick(post)} /><span>${named(post)}</span>
        </label>`)}
      <p class="soft">${error?.message ?? (posts?.length === 0 && "No other post matches.")}</p>
    </div>`;
}

/** Merges from into a post that is given, or else one that the admin picks and is then taken to. */
export function Merge({ from, into: given, onClose }) {
  const [into, setInto] = useState(given);
  const effect = into && html`
    <p>${named(into)} ${goes(into.viewCount, into.viewCount + from.viewCount)} views.</p>
    <p>${named(from)} is deleted, and its slugs, comments and sales go with its views. This cannot be undone.</p>`;
  const send = async () => {
    await ask("mutation($from: ID!, $into: ID!) { mergePosts(from: $from, into: $into) { id } }", { from: from.id, into: into.id });
    if (given) return;
    go(screen({ post: into.id }), { replace: true });
    queueMicrotask(() => document.querySelector("#subject").focus());
  };
  return html`
    <${Confirm} title="Merge two posts" verb="Merge" effect=${effect} send=${send} onClose=${onClose}>
      ${!given && html`<${PostPicker} except=${from} chosen=${into} onPick=${setInto} />`}
    <//>`;
}

const DAY = `query($id: ID, $date: Date!) {
  post(id: $id) { viewCount history(from: $date, to: $date) { views } live: ranking(period: DAY, date: $date) { views } }
}`;

function CorrectDay({ post: { id }, onClose }) {
  const { today } = useSession();
  const [date, setDate] = useState(today);
  const [text, setText] = useState("");
  const { data, error } = useAnswer(date, async (signal) => (isDay(date) ? (await ask(DAY, { id, date }, signal)).post : null));
  const had = data && Math.max(data.history[0].views, data.live?.views ?? 0);
  const views = Number(text);
  const effect = data && /^\d+$/.test(text) && html`
    <p>${longDay(date)} ${goes(had, views)} views.</p>
    <p>The post's count ${goes(data.viewCount, data.viewCount - had + views)}. Later views add to the day, and imports skip it.</p>`;
  return html`
    <${Confirm} title="Correct a day" verb="Correct" effect=${effect} problem=${error} onClose=${onClose}
      send=${() => ask("mutation($id: ID!, $date: Date!, $views: Int64!) { setViews(postId: $id, date: $date, views: $views) { id } }", { id, date, views })}>
      <label>Day<input name="date" type="date" required max=${today} defaultValue=${today} onInput=${typed(setDate)} /></label>
      <label>Views${data && ` (now ${whole(had)})`}<input name="views" type="number" required min="0" step="1" onInput=${typed(setText)} /></label>
    <//>`;
}

export function PostActions({ post }) {
  const [dialog, open] = useDialog();
  const action = (id, label, what, Kind, props) => html`
    <li><span class="soft name">${what}</span><button id=${id} class="button" onClick=${() => open(Kind, props)}>${label}</button></li>`;
  return html`<${Card} id="manage" class="wide" title="Manage" body=${() => html`
    <ul class="items" role="list">
      ${post.status === "PUBLISHED" ? action("listing", "Unlist", "Keep counting it, but take it off the boards.", SetListing, { post })
        : post.status === "UNLISTED" && action("listing", "List", "Put it on the boards.", SetListing, { post })}
      ${action("merge", "Merge", "Give its views and its slug to another post.", Merge, { from: post })}
      ${action("correct", "Correct a day", "Set one day's views, as after a flood of false ones.", CorrectDay, { post })}
    </ul>
    ${dialog}`} />`;
}

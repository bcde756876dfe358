// How far viewrank has come with reading the site, and the pages that it made no post of.

import { ask } from "./api.js";
import { Card, nothing } from "./card.js";
import { Confirm, useDialog } from "./dialog.js";
import { MakePost } from "./edits.js";
import { useSession } from "./feed.js";
import { counted, whole } from "./format.js";
import { html, isolated } from "./html.js";

export const DISCOVERY = "discovery { surveyed pages waiting heldChanges problem }";
export const UNKNOWN_PAGES = "unknownPages(limit: 100) { path views reason }";

function Refresh({ held, onClose }) {
  const effect = html`<p>Every page is read again${held > 0 && html`, and <b>${counted(held, "post")}</b> may be retitled or unlisted`}.</p>`;
  return html`<${Confirm} title="Read the site again" verb="Read it again" effect=${effect} send=${() => ask("mutation { refreshPages }")} onClose=${onClose} />`;
}

export function Progress({ url, discovery: { surveyed, pages, waiting, heldChanges, problem } }) {
  const { role } = useSession();
  const [dialog, open] = useDialog();
  return html`
    <div class="items">
      <div>
        <p id="progress" class="name">
          <span>${surveyed ? `${counted(pages, "page")} found on ` : "Looking for pages on "}${isolated(url)}${waiting > 0 && `, ${whole(waiting)} still to read`}.</span>
        </p>
        ${role === "admin" && html`<button id="refresh" class="button" onClick=${() => open(Refresh, { held: heldChanges })}>Read again</button>`}
      </div>
    </div>
    ${problem && html`<p id="discovery-problem" class="notice"><strong>Discovery has a problem:</strong> ${isolated(problem)}.</p>`}
    ${heldChanges > 0 && html`
      <p class="notice">The site would retitle or unlist ${counted(heldChanges, "post")}. So large a change waits until the admin has it read again.</p>`}
    ${dialog}`;
}

export function UnknownPages({ pages, stale }) {
  const [dialog, open] = useDialog();
  const csv = () => ["unknown-pages", [["path", "views", "reason"], ...pages.map(({ path, views, reason }) => [path, views, reason])]];
  const body = () => pages.length === 0 ? nothing("Every page that was viewed is a post.") : html`
    <ul class="items" role="list">${pages.map((page) => html`
      <li key=${page.path}>
        <span class="name"><bdi class="title">${page.path}</bdi><bdi class="soft">${page.reason}</bdi></span>
        <span class="value">${whole(page.views)}</span>
        <button class="button" onClick=${() => open(MakePost, { page })}>Make a post</button>
      </li>`)}
    </ul>`;
  return html`
    <${Card} id="unknown-pages" class="wide" title="Unknown pages" note="Viewed since this server started, and not counted" csv=${csv} stale=${stale} body=${body} />
    ${dialog}`;
}

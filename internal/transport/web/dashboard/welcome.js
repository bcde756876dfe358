// The first run. Its steps stay on the screen as they are done, and make nothing that has to be removed.

import { Link } from "./address.js";
import { ask } from "./api.js";
import { Heading } from "./card.js";
import { DISCOVERY, Progress, UNKNOWN_PAGES, UnknownPages } from "./discovery.js";
import { useFeed, useSession } from "./feed.js";
import { counted } from "./format.js";
import { html, isolated } from "./html.js";
import { LeftOutToday, ProxyWarning, REASONS } from "./leftout.js";
import { useState } from "./lib/hooks.js";

export function Snippet({ id, text }) {
  const [copied, setCopied] = useState(false);
  const copy = () => navigator.clipboard.writeText(text).then(() => setCopied(true));
  return html`
    <div class="snippet">
      <pre id=${id}>${text}</pre>
      ${navigator.clipboard && html`<button type="button" class="button" onClick=${copy} onBlur=${() => setCopied(false)}>${copied ? "Copied" : "Copy"}</button>`}
    </div>`;
}

function Step({ id, title, done, children }) {
  return html`<li id=${id} class=${done ? "done" : ""}><h2>${title}${done && html`<span class="badge">Done</span>`}</h2>${children}</li>`;
}

function Help() {
  return html`
    <section class="card help" aria-labelledby="help-title">
      <h2 id="help-title">If nothing arrives</h2>
      <details>
        <summary>My view was not counted</summary>
        <p>Step 3 gives the reason for each view that reached this server. If it shows none, the tag is not on the page, a content blocker
          stopped it, or readers cannot reach this address: look in the browser's console. A view from a preview or from localhost is ignored,
          unless that address is in <code>site-url</code>.</p>
      </details>
      <details>
        <summary>The site turns viewrank away</summary>
        <p>A page that answers 401 or 403, as behind a firewall or a bot check, is counted but stays unlisted and untitled. One
          that <code>robots.txt</code> disallows is not counted. Let the user agent <code>viewrank</code> through, then choose Read again.</p>
      </details>
      <details>
        <summary>The site is a single-page app</summary>
        <p>viewrank runs no JavaScript, and such a site gives every path the same page, so its routes cannot be discovered. Give it a
          sitemap, or make its posts with <code>upsertPosts</code> or from the unknown pages. Routes after a <code>#</code> always need their posts made.</p>
      </details>
    </section>`;
}

export function Welcome() {
  const { role, today, setToday } = useSession();
  const query = `{
    site {
      today url viewCount days(from: "${today}", to: "${today}") { ${REASONS.map(({ field }) => field).join(" ")} }
      ${role === "public" ? "" : `untrustedProxy ${DISCOVERY}`} ${role === "admin" ? UNKNOWN_PAGES : ""}
    }
    posts(first: 3) { totalCount nodes { id title } }
  }`;
  const { data } = useFeed(query, async (signal) => {
    const answer = await ask(query, {}, signal);
    setToday(answer.site.today);
    return answer;
  });
  const { site = {}, posts } = data ?? {};
  const counting = site.viewCount > 0;
  return html`
    <div id="welcome" class="narrow">
      <${Heading} text="Count your site"><p class="soft">One setting and one tag. To look around first, start viewrank with <code>--demo</code>.</p><//>
      <${ProxyWarning} address=${site.untrustedProxy} />
      <ol class="card steps" role="list">
        <${Step} id="step-site" title="Tell viewrank where the site is" done=${site.url}>
          <${Snippet} id="command" text="viewrank --site-url ${site.url ?? "https://example.com"}" />
          ${!site.url && html`<p class="soft">Start it again with your site's address, and the flags that it has now. In Docker,
            set <code>VIEWRANK_SITE_URL</code>. This page carries on by itself.</p>`}
          ${site.discovery && html`<${Progress} ...${site} />`}
          ${posts?.totalCount > 0 && html`
            <p id="found" class="soft">${counted(posts.totalCount, "post")} for the boards. The latest:</p>
            <ul class="soft">${posts.nodes.map(({ id, title }) => html`<li key=${id}>${isolated(title)}</li>`)}</ul>`}
        <//>
        <${Step} id="step-tag" title="Add the tag to every page" done=${counting}>
          <${Snippet} id="tag" text=${`<script defer src="${new URL("viewrank.js", location.href)}"></script>`} />
          <p class="soft">If readers reach this server by another address, use that one.</p>
        <//>
        <${Step} id="step-view" title="Open one of its pages" done=${counting}>
          <p id="arrived" role="status">${counting ? `${counted(site.viewCount, "view")} counted.` : "Waiting for the first view…"}</p>
          ${site.days && html`<${LeftOutToday} day=${site.days[0]} />`}
          ${counting && html`<${Link} id="finish" class="button primary">Open the dashboard<//>`}
        <//>
      </ol>
      ${site.unknownPages?.length > 0 && html`<${UnknownPages} pages=${site.unknownPages} />`}
      <${Help} />
    </div>`;
}

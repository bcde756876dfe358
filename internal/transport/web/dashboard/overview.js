// The screen of one subject: the whole site, a post, an author or a tag.

import { Link } from "./address.js";
import { Board, Trending, byline, joined } from "./board.js";
import { Heading } from "./card.js";
import { PostActions } from "./edits.js";
import { useFeed, useSession } from "./feed.js";
import { History } from "./figures.js";
import { counted } from "./format.js";
import { html, icon, isolated } from "./html.js";
import { LeftOut, ProxyWarning } from "./leftout.js";
import { STATUSES } from "./postlist.js";
import { rangeOf } from "./range.js";
import { loadReport, questionOf } from "./report.js";
import { RangePicker, RowsPicker } from "./toolbar.js";

const KINDS = { post: "Post", author: "Author", tag: "Tag" };

function about({ question: { kind }, subject, published }, timezone) {
  if (kind === "site") return `${counted(published.totalCount, "post")} · days in ${timezone}`;
  if (kind !== "post") return `${KINDS[kind]} · published posts`;
  const { status, slug, url, publishedAt } = subject;
  return joined([
    status !== "PUBLISHED" && html`<span class="badge">${STATUSES[status]}</span>`,
    url ? html`<a href=${url} rel="noreferrer">${isolated(slug)}</a>` : isolated(slug),
    publishedAt && new Date(publishedAt).toLocaleDateString("en", { dateStyle: "medium", timeZone: timezone }),
    (subject.author || subject.tags.length) && byline(subject, (name, to) => html`<${Link} to=${to}>${isolated(name)}<//>`),
  ], " · ");
}

export function Overview({ choices }) {
  const { role, today, timezone, setToday } = useSession();
  const range = rangeOf(choices, today);
  const question = questionOf(choices, range);
  const { kind, id } = question;
  const { data: report } = useFeed(JSON.stringify(question), async (signal) => {
    const answer = await loadReport(question, role, signal);
    setToday(answer.site.today);
    return answer;
  });

  // A part stays as long as the last answer is still the answer to it.
  const known = report?.question.kind === kind && report.question.id === id;
  const stale = !known || JSON.stringify(report.question.range) !== JSON.stringify(range);
  const subject = known ? report.subject : undefined;
  const missing = known && !subject;
  const name = kind === "site" ? "Whole site" : missing ? `No such ${kind}` : subject?.title ?? subject?.name ?? KINDS[kind];
  const part = { question, range, report, stale };
  return html`
    <div class="toolbar">
      <${Heading} text=${name}>
        <p id="about" class="soft">${subject && about(report, timezone)}</p>
      <//>
      <div class="controls">
        ${kind !== "site" && html`<${Link} id="whole-site" class="button" stay>${icon("back")}Whole site<//>`}
        ${kind !== "post" && !missing && html`<${RowsPicker} rows=${question.rows} />`}
        ${!missing && html`<${RangePicker} range=${range} today=${today} />`}
      </div>
    </div>
    <${ProxyWarning} address=${report?.site.untrustedProxy} />
    ${missing ? html`<p id="missing" class="card nothing">This link names no ${kind} that you can see. It may have been deleted or merged.</p>` : html`
      <div class="grid">
        <${History} ...${part} metric=${choices.metric} />
        ${kind !== "post" && html`<${Board} name="posts" ...${part} /><${Trending} report=${report} stale=${!known} />`}
        ${kind === "site" && html`<${Board} name="authors" ...${part} /><${Board} name="tags" ...${part} /><${LeftOut} ...${part} />`}
        ${kind === "post" && role === "admin" && subject && html`<${PostActions} key=${id} post=${subject} />`}
      </div>`}`;
}

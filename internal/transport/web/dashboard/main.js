// The dashboard. Its choices live in the URL's fragment, so any view of it can be linked to.

import { ask, watch } from "./api.js";
import { POST_FIELDS, drawBoard } from "./board.js";
import { drawChart } from "./chart.js";
import { FIGURE_DAYS, drawFigures } from "./figures.js";
import { addDays, counted, score, whole } from "./format.js";
import { keepToken, token } from "./token.js";

const REFRESH_MS = 5000;
const SHORT_BOARD = 10;
const LONG_BOARD = 100;

const BOARD = `subscription($period: Period!, $limit: Int!, $tag: String) {
  entries: rankingsChanged(period: $period, limit: $limit, tag: $tag) { rank value: views ${POST_FIELDS} }
}`;
const OVERVIEW = `query($tag: String) {
  site { today timezone }
  posts(first: 1) { totalCount }
  tags { name }
  viewed: rankings(period: ALL_TIME, limit: 1) { rank }
  trending(limit: ${SHORT_BOARD}, tag: $tag) { rank value: score ${POST_FIELDS} }
}`;
const SITE_HISTORY = "query($from: Date!, $to: Date!) { history: siteHistory(from: $from, to: $to) { date views } }";
const POST_HISTORY = `query($id: ID, $from: Date!, $to: Date!) {
  post(id: $id) { title slug viewCount history(from: $from, to: $to) { date views } }
}`;

const $ = (selector) => document.querySelector(selector);
const fragment = () => new URLSearchParams(location.hash.slice(1));

let paused = false;
let running = new AbortController();

/** Reads the fragment, and makes the controls agree with it. */
function readChoices() {
  const given = fragment();
  const radio = (name, fallback) => {
    const group = [...document.getElementsByName(name)];
    const input = group.find(({ value }) => value === given.get(name)) ?? group.find(({ value }) => value === fallback);
    input.checked = true;
    return input.value;
  };
  return {
    period: radio("period", "DAY"),
    days: Number(radio("days", "90")),
    limit: given.has("more") ? LONG_BOARD : SHORT_BOARD,
    tag: given.get("tag"),
    post: given.get("post")?.match(/^\d{1,18}$/)?.[0],
  };
}

function choose(name, value) {
  const given = fragment();
  if (value) given.set(name, value);
  else given.delete(name);
  location.hash = given;
}

function setStatus(text) {
  if ($("#live").textContent !== text) $("#live").textContent = $("#live").dataset.status = text;
}

/** Follows the current choices. A hidden tab holds no connection: browsers allow only six to a host. */
function start() {
  running.abort();
  running = new AbortController();
  $("#pause").textContent = paused ? "Resume" : "Pause";
  if (!$("#sign-in").hidden) return;
  if (paused || document.hidden) return setStatus("Paused");

  const { signal } = running;
  const choices = readChoices();
  const { period, limit, tag } = choices;
  const update = () => refresh(choices, signal).then(() => report(""), (error) => signal.aborted || fail(error));
  watch(BOARD, { period, limit, tag }, signal, ({ entries }) => {
    setStatus("Live");
    drawBoard($("#board"), entries, whole);
    $("#more").hidden = entries.length < SHORT_BOARD;
    $("#more").textContent = limit === LONG_BOARD ? `Show the top ${SHORT_BOARD}` : "Show more";
    if (entries.length && !$("#welcome").hidden) update();
  }, () => setStatus("Reconnecting"));
  (async () => {
    while (!signal.aborted) {
      await update();
      await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
    }
  })();
}

function fail(error) {
  if (error.code !== "UNAUTHENTICATED") return report(error.message);
  $("#refusal").textContent = token() && "That token does not open these figures.";
  keepToken("");
  running.abort();
  report("");
  setStatus("Signed out");
  for (const part of ["#site", "#welcome", "#pause", "#sign-out"]) $(part).hidden = true;
  $("#sign-in").hidden = false;
  $("#token").focus();
}

function signIn(event) {
  event.preventDefault();
  keepToken($("#token").value.trim());
  $("#sign-in").reset();
  $("#sign-in").hidden = true;
  $("#pause").hidden = paused = false;
  setStatus("Connecting");
  start();
}

function report(cause) {
  const text = cause && `The figures could not be updated (${cause}). Trying again.`;
  if ($("#problem").textContent !== text) Object.assign($("#problem"), { textContent: text, hidden: !text });
}

/** Updates all that has no subscription. */
async function refresh({ tag, days, post: id }, signal) {
  const { site, posts, tags, viewed, trending } = await ask(OVERVIEW, { tag }, signal);
  const span = { from: addDays(site.today, 1 - Math.max(days, FIGURE_DAYS)), to: site.today };
  const { post } = id ? await ask(POST_HISTORY, { id, ...span }, signal) : {};
  const { history } = post ?? (await ask(SITE_HISTORY, span, signal));

  $("#sign-out").hidden = !token();
  $("#welcome").hidden = viewed.length > 0;
  $("#site").hidden = viewed.length === 0;
  $("#subject").textContent = post?.title ?? "Whole site";
  $("#about").textContent = post
    ? `${post.slug} · ${counted(post.viewCount, "view")} in all`
    : `${counted(posts.totalCount, "post")} · days in ${site.timezone}`;
  $("#whole-site").hidden = !post;
  drawTags(tags.map(({ name }) => name), tag);
  drawFigures(history, history.slice(-days));
  drawChart(history.slice(-days));
  drawBoard($("#trending"), trending, score);
}

// The options are replaced only when they change, which would close an open menu.
function drawTags(names, chosen) {
  const select = $("[name=tag]");
  const values = [...new Set(["", ...names, chosen ?? ""])];
  if (values.length !== select.length || values.some((value, i) => value !== select.options[i].value)) {
    select.replaceChildren(...values.map((value) => new Option(value || "All tags", value)));
  }
  select.value = chosen ?? "";
}

function showPost(id) {
  choose("post", id);
  $("#subject").focus();
}

for (const slot of document.querySelectorAll("[data-url]")) slot.textContent = new URL(slot.dataset.url, location.href);
for (const list of document.querySelectorAll(".board")) {
  list.addEventListener("click", ({ target }) => target !== list && showPost(target.closest("li").dataset.post));
}
$("#whole-site").addEventListener("click", () => showPost(null));
$("#more").addEventListener("click", () => choose("more", fragment().has("more") ? null : "1"));
$("#pause").addEventListener("click", () => {
  paused = !paused;
  start();
});
$("#sign-in").addEventListener("submit", signIn);
$("#sign-out").addEventListener("click", () => {
  keepToken("");
  location.reload();
});
$("#site").addEventListener("change", ({ target }) => choose(target.name, target.value));
addEventListener("hashchange", () => {
  paused = false;
  start();
});
document.addEventListener("visibilitychange", start);
start();

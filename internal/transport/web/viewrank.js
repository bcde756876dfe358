// Records a page's view, and fills in its counts and lists. It stores nothing in the browser.
(() => {
  const script = document.currentScript;
  // A router that swaps the body runs the tag again.
  if (window.viewrank) return window.viewrank(script.dataset.slug);

  const warn = (error) => console.warn("viewrank:", error);
  const all = (selector) => [...document.querySelectorAll(selector)];

  const post = async (path, body, headers) => {
    const reply = await fetch(new URL(path, script.src), { method: "POST", body, headers, credentials: "omit", keepalive: !headers });
    const answer = await reply.json();
    if (answer.errors) throw answer.errors[0].message;
    return answer;
  };
  const ask = async (query, variables) =>
    (await post("graphql", JSON.stringify({ query, variables }), { "Content-Type": "application/json" })).data.list;

  // With no count, an element shows the page's own text, and not the count of the page before.
  const show = (element, count) => {
    element.ownText ??= element.textContent;
    element.textContent = count?.toLocaleString() ?? element.ownText;
    return element;
  };

  const fillCounts = async (elements) => {
    const slugs = elements.map((element) => element.dataset.viewrankCount);
    const posts = await ask("query($slugs:[String!]!){list:postsBySlug(slugs:$slugs){viewCount}}", { slugs });
    elements.forEach((element, i) => show(element, posts[i]?.viewCount));
  };

  const fillList = async (list) => {
    const { viewrankTop, limit, tag, base } = list.dataset;
    const top = (fields) => ask(
      `query($period:Period!,$limit:Int!,$tag:String){list:rankings(period:$period,limit:$limit,tag:$tag){${fields} post{slug title}}}`,
      { period: viewrankTop || "LAST_7_DAYS", limit: +limit || 5, tag },
    );
    // A site that keeps its numbers private still shows the order.
    const entries = await top("views").catch(() => top(""));
    list.replaceChildren(...entries.map(({ views, post }) => {
      const [item, link, count] = ["li", "a", "span"].map((name) => document.createElement(name));
      // Only the path is set, so no slug can lead to another site or scheme.
      link.href = base || "/";
      link.pathname += post.slug.replace(/^\/+/, "");
      link.textContent = post.title;
      item.append(link, " ", show(count, views));
      return item;
    }));
  };

  let path, slug, recorded;

  const view = async (given) => {
    if (document.prerendering) return document.addEventListener("prerenderingchange", () => view(given));
    const next = given || (path == location.pathname ? slug : location.pathname);
    path = location.pathname;
    if (next != slug) {
      slug = next;
      recorded = post("beacon", new URLSearchParams({ slug })).catch(warn);
    }
    const answer = await recorded;
    if (next != slug) return; // the reader has moved on
    all('[data-viewrank-count=""]').forEach((element) => show(element, answer?.viewCount));
    const others = all('[data-viewrank-count]:not([data-viewrank-count=""])');
    while (others.length) fillCounts(others.splice(0, 100)).catch(warn);
    all("[data-viewrank-top]").forEach((list) => fillList(list).catch(warn));
  };

  // The timer lets a router finish, and name the new page's slug first.
  const navigated = () => setTimeout(() => path == location.pathname || view());
  for (const name of ["pushState", "replaceState"]) {
    const original = history[name];
    history[name] = (...args) => {
      original.apply(history, args);
      navigated();
    };
  }
  addEventListener("popstate", navigated);

  window.viewrank = view;
  view(script.dataset.slug);
})();

// Records a page's view, and fills in its counts and lists whenever they appear.
(() => {
  // A router that swaps the body runs the tag again. An element's id can also be a global's name.
  if (typeof window.viewrank == "function") return window.viewrank();

  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const create = (name, ...children) => {
    const element = document.createElement(name);
    element.append(...children);
    return element;
  };
  const warn = (error) => console.warn("viewrank: " + (error.message ?? error));
  const asFolder = (path) => path.replace(/\/*$/, "/");

  // A module has no currentScript.
  const script = document.currentScript ?? all('script[src*="viewrank.js"]')[0] ?? all("script[data-server]")[0];
  const server = new URL(script.dataset.server ? asFolder(script.dataset.server) : script.src, location);

  // The answers so far, by "count <slug>", "site <total>" or a list's key.
  const known = new Map();
  let numbersArePublic = true;
  let visit, timer;

  // Which page this is

  const route = () => location.hash.match(/^#!?\/[^?#]+/)?.[0] ?? "";
  const postId = () => location.search.match(/[?&](p|page_id)=\d+(?=&|$)/)?.[0].replace("&", "?") ?? "";
  const address = () => location.pathname + postId() + route();
  const addressWithQuery = () => location.pathname + location.search + route();

  // The slugs that the site gave, so that Back and Forward find them again.
  const given = new Map();
  const give = (slug) => slug && given.set(address(), slug).set(addressWithQuery(), slug);
  const givenSlug = () => given.get(addressWithQuery()) ?? given.get(address());
  const currentSlug = () => givenSlug() ?? address();

  // A tag names only the page that brought it. Some routers insert it without running it.
  const readTag = (tag) => {
    if (tag.src == script.src && !tag.viewrankRead) give(tag.dataset.slug);
    tag.viewrankRead = true;
  };

  // Leaving this browser out

  const ignoreFlag = "viewrank-ignore";
  const ignoreMark = /#\/?viewrank-ignore$/; // a hash router adds the slash
  let notice;

  const isIgnored = () => {
    try {
      return localStorage.getItem(ignoreFlag);
    } catch {
      // Storage is blocked, so no flag was set.
    }
  };

  const ignore = () => {
    const undo = create("button", "Undo");
    undo.onclick = () => {
      localStorage.removeItem(ignoreFlag);
      history.replaceState(history.state, "", location.href.replace(ignoreMark, ""));
    };
    // Blocked storage throws below. With the notice made first, it throws only once.
    notice = create("div", "viewrank no longer counts this browser. ", undo);
    localStorage.setItem(ignoreFlag, 1);
    notice.role = "status";
    notice.style.cssText = "position:fixed;inset:auto 0 0;z-index:9999;padding:1em;background:#000;color:#fff";
    document.body.append(notice);
  };

  // Asking the server

  const send = async (path, options) => {
    const answer = await (await fetch(new URL(path, server), { credentials: "omit", ...options })).json();
    if (answer.errors) throw answer.errors[0];
    return answer;
  };

  const cures = {
    UNKNOWN_POST: "no such post. Start the server with --site-url, or create the post. The dashboard says why.",
    IGNORED: "add this origin to --site-url, or take your address out of --ignore-addresses.",
  };

  const record = async (own) => {
    const { slug, asked } = own;
    const body = new URLSearchParams({ slug });
    if (givenSlug()) body.set("page", address());
    const answer = await send("beacon", { method: "POST", body, keepalive: true });
    if (cures[answer.status]) warn(`${slug} was not counted (${answer.status}): ${cures[answer.status]}`);
    if (own != visit) return;
    numbersArePublic = answer.siteReaderCount != null;
    const learn = (key, value) => asked.add(key) && known.set(key, value);
    learn("count " + slug, answer.viewCount);
    learn("site views", answer.siteViewCount);
    learn("site readers", answer.siteReaderCount);
  };

  // A list's key is its GraphQL field, with % where its number goes.
  const listKey = ({ viewrankTop, limit, tag }, template) => {
    const post = `post{slug title url ${template ? "excerpt imageUrl publishedAt author{name}" : ""}`;
    const filter = `limit:${+limit || 5} tag:${JSON.stringify(tag || null)}`;
    return viewrankTop == "TRENDING"
      ? `trending(${filter}){rank ${post} %viewCount}}`
      : `rankings(period:${viewrankTop || "LAST_7_DAYS"} ${filter}){rank ${post}} %views}`;
  };

  // One GET, which needs no preflight, asks for all the keys.
  const ask = async (keys) => {
    const numbers = numbersArePublic;
    const slugs = keys.filter((key) => key.startsWith("count ")).map((key) => key.replace("count ", ""));
    const lists = keys.filter((key) => !/^(count|site) /.test(key));
    const fields = lists.map((key, i) => `list${i}:` + key.replace(/%(\w+)(}+)$/, numbers ? "$1$2" : "$2"));
    if (numbers) fields.push("site{viewCount readerCount} postsBySlug(slugs:$s){viewCount}");
    if (!keys[0] || !fields[0]) return;
    // With the slugs as a variable, a site's pages share one text, which the server parses once.
    const query = `${numbers ? "query($s:[String!]!)" : ""}{${fields}}`;
    const url = "graphql?" + new URLSearchParams({ query, variables: JSON.stringify({ s: slugs }) });
    const askInHalves = () => [keys.splice(keys.length / 2), keys].map(ask);
    // Proxies refuse an address of over 8 KB.
    if (keys[1] && url.length > 7500) return askInHalves();
    try {
      const { data } = await send(url);
      lists.forEach((key, i) => known.set(key, data["list" + i]));
      slugs.forEach((slug, i) => known.set("count " + slug, data.postsBySlug?.[i]?.viewCount));
      known.set("site views", data.site?.viewCount).set("site readers", data.site?.readerCount);
      update();
    } catch (error) {
      const code = error.extensions?.code;
      if (code == "UNAUTHENTICATED" && numbers) {
        numbersArePublic = false;
        ask(keys);
      } else if (code == "BAD_USER_INPUT" && keys[1]) askInHalves(); // too many marks, or one that is wrong
      else warn(error);
    }
  };

  // Filling the page
  //
  // A framework throws if a node of its own is gone, so the page's nodes are rewritten or hidden, never removed.
  // What must be undone is noted in attributes, which survive in a router's cached copy of the page.

  const write = (element, text) => {
    if (element.textContent == text) return;
    const walker = document.createTreeWalker(element, 4); // text nodes
    for (; walker.nextNode(); text = "") walker.currentNode.data = text;
    if (text) element.append(text);
    for (const child of element.children) if (!child.textContent) child.style.display = "none"; // a spinner
  };

  const showNumber = (element, number) => {
    const { dataset } = element;
    if (number != null) {
      dataset.viewrankText ??= element.textContent;
      write(element, (dataset.viewrankShown = number.toLocaleString()));
    } else if (dataset.viewrankText != null) {
      // A framework may have taken the mark off, and put other text there.
      if (dataset.viewrankCount == "" || element.textContent == dataset.viewrankShown) write(element, dataset.viewrankText);
      delete dataset.viewrankText;
    }
  };

  const linkTo = ({ slug, url }, base) => {
    if (url && !base) return url;
    const link = new URL(base || "/", location);
    const folder = asFolder(link.pathname);
    // Only the path is set, so no slug can lead to another site or scheme.
    link.pathname = slug.replace(/^\/*/, "/");
    if (!link.pathname.startsWith(folder)) link.pathname = folder + link.pathname.slice(1);
    return link.href;
  };

  const defaultEntry = () => {
    const [link, count] = [create("a"), create("span")];
    link.dataset.viewrankField = "url title";
    count.dataset.viewrankField = "views";
    return [create("li", link, " ", count)];
  };

  const drawEntry = (model, { rank, views, post }, base) => {
    const entry = create("div", ...model.map((node) => document.importNode(node, true)));
    const values = {
      rank,
      title: post.title,
      excerpt: post.excerpt,
      author: post.author?.name,
      views: (views ?? post.viewCount)?.toLocaleString(),
      date: post.publishedAt && new Date(post.publishedAt).toLocaleDateString(),
      url: linkTo(post, base),
      image: post.imageUrl,
    };
    for (const element of all("[data-viewrank-field]", entry)) {
      for (const field of element.dataset.viewrankField.split(" ")) {
        const value = values[field];
        if (field != "url" && field != "image") element.textContent = value;
        else if (/^https?:/i.test(value)) element[field == "url" ? "href" : "src"] = value;
        else if (field == "image") element.remove();
      }
    }
    return [...entry.children];
  };

  const showList = (list, template, entries) => {
    const { base } = list.dataset;
    // Drawing the same again would take the reader's focus.
    const content = JSON.stringify([entries, base]);
    const current = list.viewrankContent == content && list.viewrankEntries.every((node) => node.parentNode == list);
    for (const node of [...list.childNodes]) {
      if (node.dataset?.viewrankEntry != null) {
        if (!current) node.remove();
      } else if (node.style) node.style.display = "none";
      else if (node instanceof Text && node.data) node.data = "";
    }
    if (current) return;
    // React puts a template's children in the element, and not in its content.
    const model = template ? [...template.content.children, ...template.children] : defaultEntry();
    const nodes = entries.flatMap((entry) => drawEntry(model, entry, base));
    for (const node of nodes) node.dataset.viewrankEntry = "";
    list.prepend(...nodes);
    list.viewrankContent = content;
    list.viewrankEntries = nodes;
  };

  // Shows what is known, and returns the keys of all that the page wants.
  const fill = (settled) => {
    const keys = [];
    const want = (key) => keys.push(key) && known.get(key);
    for (const element of all("[data-viewrank-count],[data-viewrank-site],[data-viewrank-text]")) {
      const { viewrankCount: slug, viewrankSite: total } = element.dataset;
      if (total) showNumber(element, want("site " + total));
      else if (slug) showNumber(element, want("count " + slug));
      else showNumber(element, slug == "" && settled ? want("count " + visit.slug) : null);
    }
    // A framework may use a list's element for something else on the next page.
    for (const entry of all(":not([data-viewrank-top])>[data-viewrank-entry]")) entry.remove();
    for (const list of all("[data-viewrank-top]")) {
      const template = all("template", list)[0];
      const entries = want(listKey(list.dataset, template));
      if (entries) showList(list, template, entries);
    }
    return keys;
  };

  // Following the page

  const startVisit = async () => {
    const own = (visit = { slug: currentSlug(), asked: new Set() });
    if (!isIgnored()) await record(own).catch(warn);
    own.recorded = true;
    update();
  };

  // With now, a new page is recorded at once. Otherwise its router has a moment to redirect, or to give its slug.
  const update = (now) => {
    if (document.prerendering || document.readyState == "loading") return;
    all("script[data-slug]").forEach(readTag);
    if (!ignoreMark.test(location.hash)) notice = notice?.remove();
    else if (!notice) ignore();

    if (currentSlug() != visit?.slug) {
      if (now) startVisit();
      else timer ??= setTimeout(() => {
        timer = null;
        update(true);
      }, 50);
    }
    // Questions wait for the beacon, so that their answers include this view.
    const settled = visit?.recorded && currentSlug() == visit.slug;
    const keys = fill(settled);
    if (settled) ask(keys.filter((key) => !visit.asked.has(key) && visit.asked.add(key)));
  };

  const changed = () => update();
  for (const name of ["pushState", "replaceState"]) {
    const original = history[name];
    history[name] = (...args) => {
      original.apply(history, args);
      changed();
    };
  }
  addEventListener("popstate", changed);
  addEventListener("pageshow", ({ persisted }) => {
    if (persisted) visit = null; // back from the back-forward cache
    changed();
  });
  for (const name of ["DOMContentLoaded", "prerenderingchange"]) document.addEventListener(name, () => update(true));
  new MutationObserver(changed).observe(document, {
    subtree: true,
    childList: true,
    characterData: true,
    attributeFilter: ["data-viewrank-count", "data-viewrank-site", "data-viewrank-top", "data-limit", "data-tag", "data-base"],
  });

  window.viewrank = (slug) => {
    all("script[data-slug]").forEach(readTag);
    give(slug);
    update(true);
  };
  readTag(script);
  update(true);
})();

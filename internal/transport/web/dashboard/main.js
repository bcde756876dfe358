// The dashboard: finds out who is looking, and shows the screen that the address names.

import { go, screen, useChoices } from "./address.js";
import { ask, may } from "./api.js";
import { Session, poll } from "./feed.js";
import { Header, Navigation } from "./header.js";
import { html } from "./html.js";
import { useLayoutEffect, useState } from "./lib/hooks.js";
import { render } from "./lib/preact.js";
import { Overview } from "./overview.js";
import { Pages } from "./pages.js";
import { Search } from "./postlist.js";
import { SignIn } from "./signin.js";
import { keepToken, token } from "./token.js";
import { Welcome } from "./welcome.js";

async function identify(signal) {
  const { site } = await ask("{ site { today timezone viewCount } }", {}, signal);
  const role = !token() ? "public"
    : (await may("{ site { unknownPages(limit: 1) { views } } }", signal)) ? "admin"
    : (await may("{ site { untrustedProxy } }", signal)) ? "stats"
    : "public";
  // Without a token that opens them, the figures are there only if the site shows them to everyone.
  if (role === "public") await ask("query($day: Date!) { siteHistory(from: $day, to: $day) { views } }", { day: site.today }, signal);
  return { ...site, role };
}

function screenOf({ page, search }, role) {
  if (search) return Search;
  if (page === "setup") return Welcome;
  return page === "pages" && role !== "public" ? Pages : Overview;
}

function Dashboard({ onSignIn }) {
  const choices = useChoices();
  const [site, setSite] = useState(null);
  const [trouble, setMessage] = useState(null);
  const [paused, setPaused] = useState(false);
  const [edits, setEdits] = useState(0);
  const setTrouble = (error) => (error?.code === "UNAUTHENTICATED" ? onSignIn({ refused: Boolean(token()) }) : setMessage(error?.message ?? null));

  useLayoutEffect(() => {
    const running = new AbortController();
    const onData = (found) => {
      if (found.viewCount === 0 && !location.hash) go(screen({ page: "setup" }), { replace: true });
      setSite(found);
    };
    poll({ load: identify, once: true, signal: running.signal, onData, onTrouble: setTrouble });
    return () => running.abort();
  }, []);

  const session = {
    ...site, paused, edits, setTrouble,
    edited: () => setEdits((count) => count + 1),
    setToday: (today) => setSite((known) => (known.today === today ? known : { ...known, today })),
  };
  const pause = () => {
    setPaused(!paused);
    setMessage(null);
  };
  const signOut = () => {
    keepToken("");
    location.reload();
  };
  const status = paused ? "Paused" : trouble ? "Reconnecting" : site ? "Live" : "Connecting";
  return html`
    <${Header} status=${status} trouble=${trouble} paused=${paused} onPause=${site && pause} onAccount=${site && (token() ? signOut : () => onSignIn({}))} />
    ${site && html`
      <${Session.Provider} value=${session}>
        <${Navigation} role=${site.role} page=${choices.page} search=${choices.search} />
        <main><${screenOf(choices, site.role)} choices=${choices} /></main>
      <//>`}`;
}

function App() {
  const [asking, setAsking] = useState(null);
  const askForToken = (reason) => {
    keepToken("");
    setAsking(reason);
  };
  const signIn = (given) => {
    keepToken(given);
    setAsking(null);
  };
  useLayoutEffect(() => { // following a link gives up signing in
    const leave = () => setAsking(null);
    addEventListener("popstate", leave);
    return () => removeEventListener("popstate", leave);
  }, []);
  if (!asking) return html`<${Dashboard} onSignIn=${askForToken} />`;
  return html`<${Header} status="Signed out" /><main><${SignIn} refused=${asking.refused} onToken=${signIn} /></main>`;
}

render(html`<${App} />`, document.querySelector("#app"));

// The bar at the top. It stays in sight, since it says whether the figures are current.

import { Link } from "./address.js";
import { Tool } from "./card.js";
import { html } from "./html.js";
import { token } from "./token.js";
import { SearchBox } from "./toolbar.js";

export function Header({ status, trouble, paused, onPause, onAccount }) {
  return html`
    <header class="top">
      <div class="bar">
        <${Link} class="brand"><img src="dashboard/icon.svg" alt="" width="26" height="26" />viewrank<//>
        <span id="live" class="live" role="status" data-status=${status}>${status}</span>
        ${onPause && html`<${Tool} name=${paused ? "play" : "pause"} label=${paused ? "Resume" : "Pause"} onClick=${onPause} />`}
        ${onAccount && html`<button id="account" onClick=${onAccount}>${token() ? "Sign out" : "Sign in"}</button>`}
      </div>
      <p id="problem" class="problem" role="alert">${trouble && html`Not up to date: <bdi>${trouble}</bdi>. Trying again.`}</p>
    </header>`;
}

export function Navigation({ role, page, search }) {
  const tab = (name, label) => html`<${Link} to=${{ page: name }} stay aria-current=${!search && page === name ? "page" : undefined}>${label}<//>`;
  return html`
    <nav aria-label="Screens">
      ${tab(undefined, "Overview")}
      ${role !== "public" && tab("pages", "Pages")}
      ${tab("setup", "Setup")}
      <a href="playground">Playground</a>
      <${SearchBox} search=${search} />
    </nav>`;
}

// The form that asks for a token.

import { Heading } from "./card.js";
import { html } from "./html.js";
import { useLayoutEffect, useRef } from "./lib/hooks.js";
import { Snippet } from "./welcome.js";

export function SignIn({ refused, onToken }) {
  const input = useRef();
  useLayoutEffect(() => input.current.focus(), []);
  const submit = (event) => {
    event.preventDefault();
    onToken(input.current.value.trim());
  };
  return html`
    <div id="sign-in" class="narrow">
      <${Heading} text="Sign in"><p class="soft">Paste this site's stats token or its admin token. This tab keeps it until you close it.</p><//>
      <form class="card" onSubmit=${submit}>
        <div class="entry">
          <input ref=${input} id="token" type="password" aria-label="Token" aria-describedby="refusal" autocomplete="off" required pattern="\\s*[!-~]+\\s*" />
          <button class="button primary">Sign in</button>
        </div>
        <p id="refusal" class="refusal" role="alert">${refused && "That token does not open these figures."}</p>
      </form>
      <section class="card help" aria-labelledby="where">
        <h2 id="where">Where the token is</h2>
        <p>In the setting <code>stats-token</code> or <code>admin-token</code>. Without those, viewrank has made one. Its log names the
          file at each start, on the line that says <code id="log-line">edits need the admin token</code>.</p>
        <p>In Docker, with your container's name in place of <code>viewrank</code>:</p>
        <${Snippet} text="docker cp viewrank:/data/admin-token - | tar -xO" />
        <p>To show the dashboard to everyone, set <code>public</code> to <code>all</code>.</p>
      </section>
    </div>`;
}

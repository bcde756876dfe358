// The GraphQL API: queries, and subscriptions as server-sent events.

import { token } from "./token.js";

const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 15_000;

function send(query, variables, accept, signal) {
  return fetch("graphql", {
    method: "POST",
    headers: { "Content-Type": "application/json", Accept: accept, ...(token() && { Authorization: `Bearer ${token()}` }) },
    body: JSON.stringify({ query, variables }),
    signal,
  });
}

function dataOf(answer) {
  if (answer.errors) throw Object.assign(new Error(answer.errors[0].message), { code: answer.errors[0].extensions?.code });
  return answer.data;
}

/** Resolves to a query's data. */
export async function ask(query, variables, signal) {
  const reply = await send(query, variables, "application/json", signal);
  if (!reply.headers.get("Content-Type")?.includes("json")) throw new Error(`HTTP status ${reply.status}`);
  return dataOf(await reply.json());
}

/** Calls onData with each result until signal aborts. After a break it calls onBreak, and connects again. */
export async function watch(query, variables, signal, onData, onBreak) {
  for (let wait = FIRST_RETRY_MS; !signal.aborted; wait = Math.min(2 * wait, LAST_RETRY_MS)) {
    try {
      for await (const answer of events(await send(query, variables, "text/event-stream", signal))) {
        onData(dataOf(answer));
        wait = FIRST_RETRY_MS;
      }
    } catch (error) {
      if (!signal.aborted) console.warn("The live board broke off:", error);
    }
    if (signal.aborted) return;
    onBreak();
    // The random part keeps all dashboards from coming back at the same instant.
    await new Promise((resolve) => setTimeout(resolve, wait * (0.5 + Math.random())));
  }
}

async function* events(reply) {
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  try {
    for (let rest = ""; ; ) {
      const { value, done } = await reader.read();
      if (done) return;
      const lines = (rest + value).split("\n");
      rest = lines.pop();
      for (const line of lines) {
        if (/^data: ?\{/.test(line)) yield JSON.parse(line.slice("data:".length));
      }
    }
  } finally {
    await reader.cancel();
  }
}

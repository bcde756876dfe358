// Requests to the GraphQL API.

import { token } from "./token.js";

// Just over the time that the server gives its stores, so that its own error comes first.
const TIMEOUT_MS = 11_000;

/** Resolves to an operation's data. An error that the server gave has its code. */
export async function ask(query, variables, signal) {
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  const reply = await fetch("graphql", {
    method: "POST",
    headers: { "Content-Type": "application/json", Accept: "application/json", ...(token() && { Authorization: `Bearer ${token()}` }) },
    body: JSON.stringify({ query, variables }),
    signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
  }).catch(() => Promise.reject(new Error("the server does not answer")));
  if (!reply.headers.get("Content-Type")?.includes("json")) throw new Error(`HTTP status ${reply.status}`);
  const { data, errors } = await reply.json();
  if (errors) throw Object.assign(new Error(errors[0].message), { code: errors[0].extensions?.code });
  return data;
}

/** Resolves to whether the token may ask this. */
export async function may(query, signal) {
  try {
    await ask(query, {}, signal);
    return true;
  } catch (error) {
    if (error.code === "UNAUTHENTICATED" || error.code === "FORBIDDEN") return false;
    throw error;
  }
}

import { WebSocket } from "ws";

globalThis.WebSocket ??= WebSocket; // Node has its own from version 22

// Every fetch that a client makes, as its method and URL.
export const requests = [];
const realFetch = fetch;
globalThis.fetch = (url, options) => {
  requests.push({ method: options?.method ?? "GET", url: new URL(url) });
  return realFetch(url, options);
};

setTimeout(() => {
  throw new Error("the check did not finish, or left something open");
}, 100_000).unref();

export async function asAdmin(query) {
  const response = await realFetch(process.env.API, {
    method: "POST",
    headers: { "Content-Type": "application/json", Authorization: `Bearer ${process.env.VIEWRANK_ADMIN_TOKEN}` },
    body: JSON.stringify({ query }),
  });
  const { data, errors } = await response.json();
  if (errors) throw new Error(errors[0].message);
  return data;
}

// view records a new visitor's view of post 1.
export const view = () => asAdmin(`mutation { recordViews(views: {postId: 1, visitor: "${Math.random()}"}) { status } }`);

// restart stops the server, lets one attempt to connect fail, and starts it again.
export const restart = () => realFetch(process.env.RESTART, { signal: AbortSignal.timeout(30_000) });

// inbox returns a callback, and a function that waits for its next argument.
export function inbox() {
  const { readable, writable } = new TransformStream();
  const [reader, writer] = [readable.getReader(), writable.getWriter()];
  return [(value) => writer.write(value), async () => (await reader.read()).value];
}

import assert from "node:assert/strict";
import { inbox, restart, view } from "./setup.js";
import { client, listCounts, watchCount } from "./urql.js";

const [render, next] = inbox();
const subscription = watchCount("1", render);
assert.equal(await next(), 0);
await view();
assert.equal(await next(), 1);
await restart();
assert.equal(await next(), 1, "it comes back");
subscription.unsubscribe();

assert.deepEqual(await listCounts(["post-0", "unknown"]), [1, 0]);
await client.mutation(`mutation { recordView(postId: 1) { status } }`, {});
assert.deepEqual(await listCounts(["post-0", "unknown"]), [2, 0]);

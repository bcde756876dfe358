import assert from "node:assert/strict";
import { boards } from "./events.js";
import { restart, view } from "./setup.js";

const stream = boards("WEEK");
assert.deepEqual((await stream.next()).value, []);
await view();
assert.deepEqual((await stream.next()).value, [{ rank: 1, views: 1, post: { title: "Post 0" } }]);
await restart();
assert.equal((await stream.next()).value[0].views, 1, "it comes back");
await stream.return();

await assert.rejects(boards("FORTNIGHT").next(), /FORTNIGHT/);

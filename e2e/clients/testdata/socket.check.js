import assert from "node:assert/strict";
import { asAdmin, restart, view } from "./setup.js";
import { connect, counts } from "./socket.js";

const stream = counts(connect(() => undefined), "1");
assert.equal((await stream.next()).value, 0);
await view();
assert.equal((await stream.next()).value, 1);
await restart();
assert.equal((await stream.next()).value, 1, "it comes back");
await asAdmin(`mutation { updatePost(id: 1, input: {status: DRAFT}) { id } }`);
await assert.rejects(stream.next(), ([error]) => error.extensions.code === "NOT_FOUND");

const tokens = ["expired", process.env.VIEWRANK_ADMIN_TOKEN];
const drafts = await connect(() => tokens.shift()).iterate({ query: "{ posts(status: DRAFT) { totalCount } }" }).next();
assert.equal(drafts.value.data.posts.totalCount, 1, "a refused token is replaced");

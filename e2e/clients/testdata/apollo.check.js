import assert from "node:assert/strict";
import { client, showPost, watchMostRead } from "./apollo.js";
import { inbox, restart, view } from "./setup.js";

assert.deepEqual(await showPost("post-0"), { __typename: "Post", id: "1", title: "Post 0", viewCount: 1 });
assert.equal(await showPost("unknown"), null);

const [render, next] = inbox();
const subscription = watchMostRead(render);
assert.equal((await next())[0].views, 1);
await view();
assert.equal((await next())[0].views, 2);
assert.equal(client.extract()["Post:1"].viewCount, 2, "the event reaches the cached post");
await restart();
assert.equal((await next())[0].views, 2, "it comes back");
subscription.unsubscribe();

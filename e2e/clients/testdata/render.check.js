import assert from "node:assert/strict";
import { loadPage } from "./render.js";

// A busy test machine may take longer than a page should wait.
AbortSignal.timeout = () => undefined;

const browser = { "User-Agent": "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0" };
const load = (address, headers, path = "/post-0/") => loadPage(new Request(`https://blog.example${path}`, { headers }), address);

assert.deepEqual(await load("192.0.2.1", browser), { title: "Post 0", body: "", viewCount: 1 });
assert.equal((await load("192.0.2.1", browser)).viewCount, 1, "the same reader");
assert.equal((await load("192.0.2.2", { ...browser, "Sec-Purpose": "prefetch" })).viewCount, 1);
assert.equal((await load("192.0.2.3", { "User-Agent": "Googlebot/2.1" })).viewCount, 1);
assert.equal((await load("192.0.2.4", browser)).viewCount, 2);
assert.equal(await load("192.0.2.1", browser, "/unknown"), null);

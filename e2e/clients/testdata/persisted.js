import assert from "node:assert/strict";
import { requests } from "./setup.js";

export const query = "query Title { post(id: 1) { id title } }";

// checkPersisted asks twice. Only the first time may the client need to send the text.
export async function checkPersisted(ask) {
  for (const expected of [2, 1]) {
    requests.length = 0;
    assert.equal((await ask()).data.post.title, "Post 0");
    assert.equal(requests.length, expected);
    const [{ method, url }] = requests;
    assert.equal(method, "GET");
    assert.match(url.searchParams.get("extensions"), /sha256Hash/);
    assert.equal(url.searchParams.get("query"), null);
  }
}

import assert from "node:assert/strict";
import { auditServer } from "graphql-http";

const results = await auditServer({ url: process.env.API });
assert.deepEqual(results.filter((r) => r.status !== "ok").map((r) => `${r.name}: ${r.reason}`), []);
assert.ok(results.length > 50);
console.log(`${results.length} audits pass`);

import { checkPersisted, query } from "./persisted.js";
import { client } from "./urql-persisted.js";

await checkPersisted(() => client.query(query, {}));

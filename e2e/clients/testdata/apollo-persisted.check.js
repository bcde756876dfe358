import { gql } from "@apollo/client";
import { client } from "./apollo-persisted.js";
import { checkPersisted, query } from "./persisted.js";

await checkPersisted(() => client.query({ query: gql(query), fetchPolicy: "network-only" }));

import assert from "node:assert/strict";
import { createGraphiQLFetcher, fetcherReturnToPromise } from "@graphiql/toolkit";
import { buildClientSchema, getIntrospectionQuery, validateSchema } from "graphql";

const fetcher = createGraphiQLFetcher({ url: process.env.API, fetch });
const everything = { schemaDescription: true, inputValueDeprecation: true, specifiedByUrl: true, directiveIsRepeatable: true, oneOf: true };
for (const options of [{}, everything]) {
  const answer = await fetcherReturnToPromise(fetcher({ query: getIntrospectionQuery(options), operationName: "IntrospectionQuery" }));
  assert.equal(answer.errors, undefined);
  const schema = buildClientSchema(answer.data);
  assert.deepEqual(validateSchema(schema), []);
  assert.deepEqual(Object.keys(schema.getSubscriptionType().getFields()), ["postViewed", "rankingsChanged"]);
}

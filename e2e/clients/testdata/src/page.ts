import type { ResultOf } from "@graphql-typed-document-node/core";
import { graphql } from "./gql";

const page = graphql(`
  query Page($day: Date!) {
    post(id: 1) { id viewCount createdAt history(from: $day, to: $day) { date } }
  }
`);

type Post = NonNullable<ResultOf<typeof page>["post"]>;
// False for any and for unknown, which an unmapped scalar becomes.
type Is<T, Want> = 0 extends 1 & T ? false : T extends Want ? true : false;

export const scalars: [
  Is<Post["id"], string>,
  Is<Post["viewCount"], number>,
  Is<Post["createdAt"], string>,
  Is<Post["history"][0]["date"], string>,
] = [true, true, true, true];

import { execFileSync } from "node:child_process";

const run = (program, ...args) => execFileSync(`node_modules/.bin/${program}`, args, { stdio: "inherit" });
run("graphql-codegen", "--config", "codegen.ts", "--errors-only");
run("tsc", "--noEmit", "--strict", "--skipLibCheck", "--target", "es2022", "--moduleResolution", "bundler", "--module", "esnext", "src/page.ts");

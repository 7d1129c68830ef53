import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./run.mjs";

/** Nearly every command loads these, and from the bundle they come already compiled. */
const BUNDLED = ["@grpc/grpc-js", "agent-base", "crc-32", "valibot"];

export const manifestOf = (folder) => JSON.parse(readFileSync(join(root, folder, "package.json"), "utf8"));

/** What the CLI's bundle leaves outside itself, with ranges: most are large, and few commands need them. */
export function outsideLibraries() {
  const all = readdirSync(join(root, "packages")).flatMap((name) =>
    Object.entries(manifestOf(`packages/${name}`).dependencies ?? {}),
  );
  return Object.fromEntries(all.filter(([name]) => !name.startsWith("@yuba/") && !BUNDLED.includes(name)).sort());
}

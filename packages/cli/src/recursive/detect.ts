import { statSync } from "node:fs";
import type { Usage } from "../catalog/flags.js";
import type { Invocation } from "../invocation.js";
import { attempt, headOf } from "../output-files.js";

/** Whether a command line is about many roots. A pipe can be read only once, so a plan in one needs -recursive. */
export function isRecursive(cli: Invocation, { operands = "" }: Usage): boolean {
  if (cli.flags.bool("recursive") || cli.flags.all("root").length > 0) return true;
  const file = cli.flags.text("plan") ?? cli.operands[operands.split(" ").findIndex((word) => /PLAN|PATH/.test(word))];
  const path = file && cli.path(file);
  const head = path && attempt(() => statSync(path).isFile() && headOf(path));
  return Boolean(head && head.startsWith("yuba-roots-plan "));
}

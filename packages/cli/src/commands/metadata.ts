import { createFunctions, functionSignatures } from "@yuba/functions";
import { stringifyJson } from "@yuba/values";
import type { Invocation } from "../invocation.js";

export async function functions(cli: Invocation): Promise<void> {
  if (!cli.flags.bool("json")) cli.misuse("JSON output required", '"yuba metadata functions" needs -json.');
  const table = createFunctions({ baseDirectory: cli.directory, impure: "unknown" });
  cli.terminal.print(stringifyJson({ format_version: "1.0", function_signatures: functionSignatures(table) }));
}

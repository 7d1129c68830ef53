// How a watched command ended, and what it said about it.
import { jsonLines } from "../json.js";
import type { Outcome } from "../sandbox.js";
import type { Usage } from "./processes.js";

/** `exit` may also be "memory". The usage is the peak of the whole family of processes. */
export interface Result extends Outcome, Readonly<Usage> {
  readonly output: string;
}

export function ending({ exit, seconds }: Outcome): string {
  return `${typeof exit === "number" ? `exit ${exit}` : exit} after ${seconds.toFixed(1)} s`;
}

/** The text of a run's errors, from `-json` diagnostics or from plain output. */
export function errors({ stdout, stderr }: Outcome): string {
  const streamed = jsonLines(stdout.match(/^\{.*"diagnostic".*/gm)?.join("\n") ?? "").flatMap(({ diagnostic }) =>
    diagnostic?.severity === "error" ? [`${diagnostic.summary}\n${diagnostic.detail}`] : [],
  );
  const plain = [stderr, stdout].flatMap((text) => /^[│ ]*Error:? ([^]*)/m.exec(text)?.[1] ?? []);
  return [...streamed, ...plain].join("\n");
}

/** The first error of a run, to append to a complaint. */
export function reason(result: Outcome): string {
  const [summary] = errors(result).split("\n", 1);
  return summary ? ` (${summary.slice(0, 80)})` : "";
}

/** A command's entry in the transcript. */
export function describe(args: readonly string[], result: Outcome): string {
  const lines = result.exit === 0 ? [] : (errors(result) || result.stderr).split("\n").filter((line) => line.trim());
  const quoted = lines.slice(0, 8).map((line) => `         | ${line.slice(0, 200)}`);
  return [`       $ ${args.join(" ").slice(0, 120)}: ${ending(result)}`, ...quoted].join("\n");
}

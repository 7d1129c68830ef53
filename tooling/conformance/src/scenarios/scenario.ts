import type { Files } from "../sandbox.js";

export interface Step {
  readonly line: string;
  /** Marked with `!`: it exits with something other than 0. */
  readonly fails: boolean;
  readonly verb: string;
  readonly args: readonly string[];
}

export interface Scenario {
  readonly steps: readonly Step[];
  readonly files: Files;
}

/** Splits a txtar file into its steps and its files. */
export function parseScenario(text: string): Scenario {
  const [script = "", ...rest] = text.split(/^-- (.+?) --\n/m);
  const files = rest.flatMap((name, i) => (i % 2 === 0 ? [[name, rest[i + 1] ?? ""] as const] : []));
  const lines = script.split("\n").map((line) => line.trim());
  const steps = lines.filter((line) => line && !line.startsWith("#")).map(parseStep);
  if (steps.length === 0) throw new Error("the scenario has no steps");
  return { steps, files };
}

function parseStep(line: string): Step {
  const words = (line.match(/(?:'[^']*'|[^\s'])+/g) ?? []).map((word) => word.replaceAll("'", ""));
  const fails = words[0] === "!";
  const [verb = "", ...args] = words.slice(fails ? 1 : 0);
  return { line, fails, verb, args };
}

import { PHRASES, error, suggest, type Diagnostic, type Result } from "@yuba/diagnostics";
import { parseDuration } from "@yuba/values";
import { GLOBAL_FLAGS, type Flag, type Usage } from "../catalog/flags.js";

const TRUE = /^(1|t|T|true|TRUE|True)$/;
const FALSE = /^(0|f|F|false|FALSE|False)$/;

function millisecondsOf(duration: string): number | undefined {
  const nanoseconds = parseDuration(duration);
  return nanoseconds === undefined ? undefined : Math.max(Number(nanoseconds) / 1e6, 0);
}

/** As Go writes one: with a sign, a base's prefix or a leading zero for octal, and underscores between digits. */
function integerOf(text: string): number | undefined {
  const [, sign, digits = ""] = /^([-+]?)(\d(?:_?[\da-fox])*)$/i.exec(text) ?? [];
  const plain = digits.replaceAll("_", "").replace(/^0(?=\d)/, "0o");
  const number = /^(\d+$|0[box])/i.test(plain) ? Number(plain) : NaN;
  return Number.isNaN(number) ? undefined : sign === "-" ? -number : number;
}

/** The flags that were given, in order and already checked. Where one is repeated, the last wins. */
export class Flags {
  readonly given: readonly (readonly [name: string, value: string])[];

  constructor(given: Flags["given"]) {
    this.given = given;
  }

  all(name: string): string[] {
    return this.given.filter(([found]) => found === name).map(([, value]) => value);
  }

  /** An empty value counts as none. */
  text(name: string): string | undefined {
    return this.all(name).at(-1) || undefined;
  }

  bool(name: string, fallback = false): boolean {
    const text = this.text(name);
    return text === undefined ? fallback : !FALSE.test(text);
  }

  integer(name: string): number | undefined {
    return integerOf(this.text(name) ?? "");
  }

  milliseconds(name: string): number | undefined {
    return millisecondsOf(this.text(name) ?? "");
  }
}

export interface Parsed {
  readonly flags: Flags;
  readonly operands: readonly string[];
}

/** What a flag takes, if this value is not that. */
function expectation({ kind, choices = [] }: Flag, value: string): string | undefined {
  switch (kind) {
    case "bool":
      return TRUE.test(value) || FALSE.test(value) || choices.includes(value)
        ? undefined
        : ["true", "false", ...choices].join(", ");
    case "integer":
      return integerOf(value) === undefined ? "a whole number" : undefined;
    case "duration":
      return millisecondsOf(value) === undefined ? "a duration such as 30s or 5m" : undefined;
    case "text":
      return value === "" || choices.length === 0 || choices.includes(value) ? undefined : choices.join(", ");
  }
}

/** Reads flags as Go programs do: one or two dashes, up to the first word that is not a flag. */
export function parseFlags(command: Usage, words: readonly string[]): Result<Parsed> {
  const known = new Map([...GLOBAL_FLAGS, ...command.flags].map((flag) => [flag.name, flag]));
  const given: [string, string][] = [];
  const operands: string[] = [];
  const diagnostics: Diagnostic[] = [];
  const complain = (summary: string, detail: string): number =>
    diagnostics.push(error(summary, `${detail}\n\nFor more, run: yuba ${command.name} -help`));
  let ended = false;
  for (let i = 0; i < words.length; i++) {
    const word = words[i]!;
    if (word === "--" && !ended) {
      ended = true;
      continue;
    }
    const [, name = "", attached] = /^--?([^-=][^=]*)(?:=([^]*))?$/.exec(word) ?? [];
    const flag = known.get(name);
    // The flags that only shape the output may stand anywhere.
    if (!name || (ended && !(flag && GLOBAL_FLAGS.includes(flag)))) {
      operands.push(word);
      ended = true;
    } else if (!flag) {
      const meant = suggest(name, known.keys());
      const hint = name === "chdir" ? " It goes before the command's name." : meant ? ` Did you mean -${meant}?` : "";
      complain("Unknown flag", `"yuba ${command.name}" has no flag -${name}.${hint}`);
    } else {
      const value = attached ?? (flag.kind === "bool" ? "true" : words[++i]);
      const expected = value === undefined ? undefined : expectation(flag, value);
      if (value === undefined) complain("Missing flag value", `-${name} needs a value: -${name}=${flag.value}.`);
      else if (expected)
        complain("Invalid flag value", `-${name} cannot be ${JSON.stringify(value)}. It takes: ${expected}.`);
      else given.push([name, value]);
    }
  }
  const problem = diagnostics.length === 0 && operandProblem(command, operands);
  if (problem) complain(...problem);
  return { value: { flags: new Flags(given), operands }, diagnostics };
}

/** The usage line says how many there may be: `[NAME]` is optional, and `NAME...` repeats. */
function operandProblem(
  { name, operands: usage = "" }: Usage,
  operands: readonly string[],
): [summary: string, detail: string] | undefined {
  const wanted = usage.split(" ").filter(Boolean);
  const least = wanted.filter((word) => !word.startsWith("[")).length;
  if (operands.length >= least && (operands.length <= wanted.length || usage.includes("..."))) return undefined;
  const hint = operands.some((word) => /^-./.test(word))
    ? " Flags go before the arguments, and one that is true or false takes its value after =."
    : usage === ""
      ? " To work in another directory, use -chdir."
      : "";
  return [
    operands.length < least ? "Missing argument" : PHRASES.tooManyArguments,
    `"yuba ${name}" takes ${usage || "no arguments"}, and was given ${operands.length}.${hint}`,
  ];
}

import { DiagnosticError, didYouMean, error } from "@yuba/diagnostics";
import type { Command } from "../catalog/command.js";
import { findCommand, subcommands } from "../catalog/index.js";
import type { Environment } from "../io.js";
import { shellWords } from "./shell-words.js";

export type Route =
  | {
      readonly kind: "command";
      readonly command: Command;
      readonly words: readonly string[];
      readonly directory?: string;
    }
  | { readonly kind: "help"; readonly command: Command | undefined; readonly exitCode: number }
  | { readonly kind: "install-completion"; readonly remove: boolean };

const HELP = /^--?(h|help)$/;
const VERSION = /^(-v|--?version)$/;

function refuse(summary: string, detail: string): never {
  throw new DiagnosticError(error(summary, detail));
}

/** Finds the command that a line names, and the words that are left for it. */
export function route(argv: readonly string[], env: Environment): Route {
  const start = argv.findIndex((word) => !word.startsWith("-"));
  if (argv[start] === "help") return route(argv.with(start, "-help"), env);
  const global = start < 0 ? argv : argv.slice(0, start);
  const chdir = global.findLast((word) => /^--?chdir(=|$)/.test(word));
  const directory = chdir?.replace(/^[^=]*=?/, "");
  if (directory === "") refuse("Invalid -chdir option", "It takes an equals sign and a directory: -chdir=example.");
  const leading = global.filter((word) => !/^--?chdir=/.test(word));
  const rest = argv.slice(global.length);
  const options = argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv;

  if (options.some((word) => VERSION.test(word))) {
    return {
      kind: "command",
      command: findCommand("version")!,
      words: options.filter((word) => /^--?json$/.test(word)),
      directory,
    };
  }
  const completion = leading.find((word) => /^--?(un)?install-autocomplete$/.test(word));
  if (completion) return { kind: "install-completion", remove: completion.includes("-uninstall") };
  const wantsHelp = options.some((word) => HELP.test(word));
  if (rest.length === 0) return { kind: "help", command: undefined, exitCode: wantsHelp ? 0 : 127 };

  const { command, spelling, words } = commandAt(rest);
  if (wantsHelp) return { kind: "help", command, exitCode: 0 };
  if (leading.length > 0)
    refuse(
      "Flag before the command",
      `Put ${leading[0]!.split("=")[0]} after "${spelling}". Only -chdir goes before it.`,
    );
  if (!command.load) return { kind: "help", command, exitCode: 1 };
  const extra = [`TF_CLI_ARGS_${spelling.replace(/[- ]/g, "_")}`, "TF_CLI_ARGS"].flatMap(
    (name) =>
      shellWords(env[name] ?? "") ??
      refuse(`Invalid ${name}`, "It has a quote that is never closed, or ends in a backslash."),
  );
  return { kind: "command", command, words: [...extra, ...words], directory };
}

function commandAt(words: readonly string[]): { command: Command; spelling: string; words: readonly string[] } {
  const [first = "", second] = words;
  const parent = findCommand(first) ?? unknownCommand(first, undefined);
  const child = second === undefined ? undefined : findCommand(`${parent.name} ${second}`);
  if (child) return { command: child, spelling: `${first} ${second}`, words: words.slice(2) };
  if (second && !second.startsWith("-") && subcommands(parent).length > 0) unknownCommand(second, parent);
  return { command: parent, spelling: first, words: words.slice(1) };
}

function unknownCommand(given: string, parent: Command | undefined): never {
  // It may be the value of a misplaced -var.
  const word = given.replace(/=[^]*/, "=...");
  const hint = didYouMean(
    word,
    subcommands(parent).map(({ name }) => name.split(" ").at(-1)!),
  );
  const owner = parent ? `yuba ${parent.name}` : "yuba";
  refuse(
    "Unknown command",
    `"${owner}" has no command named ${JSON.stringify(word)}.${hint}\n\nTo see them all, run: ${owner} -help`,
  );
}

import type { Command } from "./catalog/command.js";
import { GLOBAL_FLAGS, type Flag } from "./catalog/flags.js";
import { subcommands } from "./catalog/index.js";
import { WORKFLOW } from "./catalog/workflow.js";

const WIDTH = 80;
const TERM_WIDTH = 26;

type Row = readonly [term: string, meaning: string];

const LEADING_FLAGS: readonly Row[] = [
  ["-chdir=DIRECTORY", "Work in another directory."],
  ["-help", "Show this, or after a command that command's flags."],
  ["-version", "The same as the version command."],
  ["-install-autocomplete", "Set up completion in bash and zsh."],
  ["-uninstall-autocomplete", "Take it out again."],
];

function wrap(text: string, width: number): string[] {
  return text.match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S+`, "g")) ?? [];
}

function section(title: string, rows: readonly Row[]): string[] {
  const lines = rows.flatMap(([term, meaning]) => {
    const wrapped = wrap(meaning, WIDTH - TERM_WIDTH - 2).map((line) => " ".repeat(TERM_WIDTH + 2) + line);
    return term.length < TERM_WIDTH - 1
      ? [`  ${term.padEnd(TERM_WIDTH)}${wrapped[0]!.trimStart()}`, ...wrapped.slice(1)]
      : [`  ${term}`, ...wrapped];
  });
  return rows.length === 0 ? [] : [[`${title}:`, ...lines].join("\n")];
}

const commandRows = (commands: readonly Command[]): Row[] =>
  commands.map(({ name, summary }) => [name.split(" ").at(-1)!, summary]);
const flagRows = (flags: readonly Flag[]): Row[] =>
  flags.flatMap(({ name, value, help }) => (help ? [[`-${name}${value ? `=${value}` : ""}`, help] as const] : []));

export function helpFor(command: Command | undefined): string {
  if (!command) {
    const others = subcommands()
      .filter((one) => !WORKFLOW.includes(one))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
    return [
      "Usage: yuba [-chdir=DIRECTORY] COMMAND [flags] [arguments]",
      ...section("Main commands", commandRows(WORKFLOW)),
      ...section("Other commands", commandRows(others)),
      ...section("Before the command", LEADING_FLAGS),
      ...section("After any command", flagRows(GLOBAL_FLAGS)),
    ].join("\n\n");
  }
  const { name, operands, summary, description = `${summary}.`, flags, load, narrates } = command;
  return [
    ["Usage: yuba", name, load ? "[flags]" : "COMMAND", operands].filter(Boolean).join(" "),
    wrap(description, WIDTH).join("\n"),
    ...section("Commands", commandRows(subcommands(command))),
    ...section("Flags", flagRows(narrates ? [...flags, ...GLOBAL_FLAGS] : flags)),
  ].join("\n\n");
}

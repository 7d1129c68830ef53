import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { DiagnosticError, error } from "@yuba/diagnostics";
import { resolvePath } from "@yuba/paths";
import type { Command } from "./catalog/command.js";
import { GLOBAL_FLAGS } from "./catalog/flags.js";
import { findCommand, subcommands } from "./catalog/index.js";
import type { Invocation } from "./invocation.js";

/** Each shell runs `yuba` with the line so far in `COMP_LINE`, and offers the lines that it prints. */
const SET_UP: Readonly<Record<string, string>> = {
  ".bashrc": "complete -o default -C yuba yuba\n",
  ".zshrc":
    "(( $+functions[compdef] )) || { autoload -Uz compinit && compinit; }; autoload -U +X bashcompinit && bashcompinit; complete -o default -C yuba yuba\n",
};

export function install({ io, terminal }: Invocation, remove: boolean): number {
  const home = io.env.HOME || homedir();
  const files = Object.entries(SET_UP)
    .map(([name, line]) => [join(home, name), line] as const)
    .filter(([path]) => existsSync(path));
  if (files.length === 0)
    throw new DiagnosticError(
      error(
        "No shell to set up",
        `${home} has neither .bashrc nor .zshrc. Create the one for your shell, and try again.`,
      ),
    );
  for (const [path, line] of files) {
    const before = readFileSync(path, "latin1");
    const after = remove
      ? before.replace(line, "")
      : before.includes(line)
        ? before
        : `${before}${/[^\n]$/.test(before) ? "\n" : ""}${line}`;
    if (after !== before) writeFileSync(path, after, "latin1");
    terminal.print(`${path}: completion is ${remove ? "off" : "on"} in new shells.`);
  }
  return 0;
}

function paths(directory: string, typed: string): string[] {
  const folder = typed.slice(0, typed.lastIndexOf("/") + 1);
  if (!existsSync(resolvePath(directory, folder))) return [];
  const entries = readdirSync(resolvePath(directory, folder), { withFileTypes: true });
  return entries
    .map((entry) => folder + entry.name + (entry.isDirectory() ? "/" : ""))
    .filter((path) => typed.length > folder.length || path[folder.length] !== ".");
}

async function candidates(cli: Invocation, command: Command | undefined, typed: string): Promise<readonly string[]> {
  if (!command) return typed.startsWith("-") ? ["-chdir=", "-help", "-version"] : subcommands().map(({ name }) => name);
  const flags = [...command.flags, ...GLOBAL_FLAGS].filter(({ help }) => help);
  const [, name, value = ""] = /^-([\w-]+)=(.*)$/.exec(typed) ?? [];
  if (name) {
    const flag = flags.find((one) => one.name === name);
    const values =
      flag?.kind === "bool"
        ? ["true", "false", ...(flag.choices ?? [])]
        : (flag?.choices ?? (/PATH|DIRECTORY/.test(flag?.value ?? "") ? paths(cli.directory, value) : []));
    return values.map((one) => `-${name}=${one}`);
  }
  if (typed.startsWith("-")) return flags.map((flag) => `-${flag.name}`);
  if (/^workspace (select|delete)$/.test(command.name)) {
    return (
      (await (await import("./engine.js")).engineFor(cli, { askVariable: undefined }).workspaces.list()).value ?? []
    );
  }
  return subcommands(command).map((child) => child.name.slice(command.name.length + 1));
}

export async function complete(cli: Invocation, line: string): Promise<number> {
  const { env, cwd } = cli.io;
  const words = line
    .slice(0, Number(env.COMP_POINT ?? line.length))
    .trimStart()
    .split(/\s+/)
    .slice(1);
  const typed = words.pop() ?? "";
  cli.directory = resolvePath(cwd, words.find((word) => word.startsWith("-chdir="))?.slice("-chdir=".length) ?? ".");
  const [first, second] = words.filter((word) => !word.startsWith("-"));
  const parent = first === undefined ? undefined : findCommand(first);
  if (first !== undefined && !parent) return 0;
  const found = await candidates(cli, (parent && findCommand(`${parent.name} ${second}`)) ?? parent, typed);
  // Bash, which alone sets COMP_TYPE, takes what follows an equals sign for a word of its own.
  const from = env.COMP_TYPE ? typed.indexOf("=") + 1 : 0;
  for (const candidate of found) if (candidate.startsWith(typed)) cli.terminal.print(candidate.slice(from));
  return 0;
}

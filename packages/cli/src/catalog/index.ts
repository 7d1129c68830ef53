import type { Command } from "./command.js";
import { STATE_COMMANDS } from "./state.js";
import { TOOLS } from "./tools.js";
import { REFRESH_COMMAND, WORKFLOW } from "./workflow.js";

/** Flags and help only: a command's code is loaded when it runs. */
export const COMMANDS: readonly Command[] = [...WORKFLOW, REFRESH_COMMAND, ...TOOLS, ...STATE_COMMANDS];

export function findCommand(spelling: string): Command | undefined {
  return COMMANDS.find(({ name, aliases }) => name === spelling || aliases?.includes(spelling));
}

/** A command's own subcommands, or without one the top-level commands. */
export function subcommands(parent?: Command): Command[] {
  return COMMANDS.filter(({ name }) => name.split(" ").slice(0, -1).join(" ") === (parent?.name ?? ""));
}

import { type Command, runProgram, UsageError } from "./command.js";
import { everything } from "./everything.js";
import { faults } from "./faults/command.js";
import { crashes } from "./faults/crashes.js";
import { peers } from "./peers/command.js";
import { scenarios } from "./scenarios/command.js";
import { stacks } from "./stacks/command.js";

const COMMANDS = new Map<string, Command>(Object.entries({ scenarios, faults, stacks, crashes, peers, everything }));

const USAGE = `Usage: npm run conformance -- COMMAND

  scenarios [GROUP|NAME|FILE...] [--full] [--interleave] [--record] [--show] [--jobs N]
  faults [GROUP|NAME...] [--list]
  stacks [NAME|FOLDER...] [--modules DIR]
  crashes [N] [--seed N]
  peers [base|cloud|all]
  everything

The first four take --cli PATH and --verbose. See tooling/conformance/README.md.`;

runProgram(async ([name = "", ...args]) => {
  const command = COMMANDS.get(name);
  if (!command) throw new UsageError(USAGE);
  return command(args);
});

import { statSync } from "node:fs";
import { platform } from "node:os";
import { resolvePath } from "@yuba/paths";
import { defineBlock, type Provisioner } from "@yuba/providers";
import { boolType, listType, mapType, stringType, toPlain } from "@yuba/values";
import { reporting, type ProvisionerOptions } from "./common.js";

interface Settings {
  readonly command?: string | null;
  readonly interpreter?: readonly (string | null)[] | null;
  readonly working_dir?: string | null;
  readonly environment?: Readonly<Record<string, string | null>> | null;
  readonly quiet?: boolean | null;
}

/** How much of a failed command's output its error repeats. */
const TAIL_LENGTH = 8192;

export function localExec({ env, cwd, trace = (run) => run() }: ProvisionerOptions): Provisioner {
  return {
    schema: defineBlock({
      attributes: {
        command: { type: stringType, required: true },
        interpreter: listType(stringType),
        working_dir: stringType,
        environment: mapType(stringType),
        quiet: boolType,
      },
    }),
    validate: () => [],
    run: reporting("local-exec", async ({ config, onOutput, signal }) => {
      const { command, interpreter, working_dir: folder, environment, quiet } = toPlain(config) as Settings;
      if (!command) throw new Error('"command" must not be empty.');
      const directory = resolvePath(cwd, folder ?? "");
      if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory()) {
        throw new Error(`The working_dir ${JSON.stringify(folder ?? cwd)} is not a folder.`);
      }
      const given = interpreter?.filter((word) => word !== null) ?? [];
      const words = [
        ...(given.length > 0 ? given : platform() === "win32" ? ["cmd", "/C"] : ["/bin/sh", "-c"]),
        command,
      ];
      const added = Object.entries(environment ?? {}).filter((entry): entry is [string, string] => entry[1] !== null);
      // Node.js would refuse these too, but by quoting the value.
      if ([...words, ...added.flat()].some((text) => text.includes("\0"))) {
        throw new Error("A command and its environment cannot hold a NUL character.");
      }
      const quoted = words.map((word) => JSON.stringify(word)).join(" ");
      onOutput(quiet ? "Executing a command that is set to be quiet" : `Executing: [${quoted}]`);

      let tail = "";
      const { runCommand } = await import("./command.js");
      const failure = await trace((traceparent) =>
        runCommand(words, {
          cwd: directory,
          env: { ...env, ...(traceparent && { TRACEPARENT: traceparent }), ...Object.fromEntries(added) },
          signal,
          onLine(line) {
            tail = `${tail}${line}\n`.slice(-TAIL_LENGTH);
            onOutput(line);
          },
        }),
      );
      if (!failure) return;
      const what = quiet ? "The command" : `The command '${command}'`;
      throw new Error(`${what} failed: ${failure}.${tail && ` Its output:\n${tail.trimEnd()}`}`);
    }),
  };
}

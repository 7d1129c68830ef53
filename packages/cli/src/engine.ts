import { homedir } from "node:os";
import { isAbsolute } from "node:path";
import type { Variable, VariableSource } from "@yuba/config";
import { Engine, type EngineOptions, type LockingOptions, type RunOptions } from "@yuba/engine";
import { followLinks, resolvePath } from "@yuba/paths";
import { readNamed } from "./files.js";
import { heapWatch } from "./heap.js";
import type { Invocation } from "./invocation.js";
import type { Io } from "./io.js";
import { logOptions } from "./telemetry/log.js";
import { ask } from "./terminal/prompts.js";
import { installNarrator } from "./views/installing.js";
import { reminders } from "./views/reminders.js";

/** The engine for the working directory, as the flags and the environment set it up. */
export const engineFor = (cli: Invocation, overrides?: Partial<EngineOptions>): Engine =>
  new Engine(engineOptions(cli, overrides));

export function engineOptions(cli: Invocation, { onEvent, ...overrides }: Partial<EngineOptions> = {}): EngineOptions {
  const { io, flags, view } = cli;
  const remind = view.reminder && reminders((task, milliseconds) => view.reminder?.(task, milliseconds));
  const narrate = installNarrator(flags.all("platform").length > 0);
  const watchHeap = heapWatch((warning) => {
    view.diagnostics([warning]);
    cli.terminal.flush();
  });
  // These are named from where the command was typed, whatever -chdir says.
  const anchored = ["TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG"].flatMap((name) =>
    io.env[name] ? [[name, resolvePath(io.cwd, io.env[name])] as const] : [],
  );
  return {
    directory: cli.directory,
    cwd: typedDirectory(io),
    env: { ...io.env, ...Object.fromEntries(anchored) },
    homeDirectory: io.env.HOME || homedir(),
    variableSources: variableSources(cli),
    askVariable: cli.interactive ? (variable) => askVariable(cli, variable) : undefined,
    localState: {
      overridePath: flags.text("state"),
      outPath: flags.text("state-out"),
      backupPath: flags.text("backup"),
    },
    showSensitive: flags.bool("show-sensitive"),
    trace: cli.tracing?.trace,
    ...logOptions(cli),
    onEvent(event) {
      watchHeap();
      if ("task" in event) {
        view.progress?.(event);
        remind?.(event);
      } else if (event.type === "action") {
        view.action?.(event);
      } else if (event.type === "install") {
        const line = narrate(event.event);
        if (line) view.note(line);
      } else if (event.type === "waiting-for-lock") {
        view.note(`Waiting for the state lock${event.holder?.Who ? `, which ${event.holder.Who} holds` : ""}...`);
      }
      onEvent?.(event);
    },
    ...overrides,
  };
}

/** The shell's spelling of where the command was typed, which may lead through a link. */
function typedDirectory({ cwd, env: { PWD = "" } }: Io): string {
  return isAbsolute(PWD) && followLinks(cwd, PWD) === cwd ? resolvePath(cwd, PWD) : cwd;
}

function variableSources(cli: Invocation): VariableSource[] {
  return cli.flags.given.flatMap(([flag, text]): VariableSource[] => {
    if (flag === "var-file")
      return [{ kind: "file", filename: text, content: readNamed(cli, text, "variables file"), automatic: false }];
    if (flag !== "var") return [];
    const equals = text.indexOf("=");
    // The text may be a secret whose name was left out, so it is not quoted.
    if (equals < 0) cli.misuse("Invalid -var option", "It takes a name, an equals sign and a value: -var size=3.");
    const name = text.slice(0, equals);
    if (name.endsWith(" "))
      cli.misuse("Invalid -var option", `Leave out the space between "${name.trim()}" and the equals sign.`);
    return [{ kind: "flag", name, text: text.slice(equals + 1) }];
  });
}

export function askVariable(
  cli: Invocation,
  { name, description, sensitive, ephemeral }: Variable,
  root?: string,
): Promise<string | undefined> {
  return ask(cli, {
    title: `${root === undefined ? "" : `${root}: `}var.${name}`,
    detail: description,
    secret: sensitive || ephemeral,
  });
}

export function lockingOptions(cli: Invocation): LockingOptions {
  return {
    lock: cli.flags.bool("lock", true),
    lockTimeoutMs: cli.flags.milliseconds("lock-timeout"),
    signal: cli.takeSignal(),
  };
}

export function runOptions(cli: Invocation): RunOptions {
  const limits = cli.flags.all("provider-parallelism").map((text) => {
    const [, name, limit] =
      /^(.+)=(\d+)$/.exec(text) ??
      cli.misuse(
        "Invalid -provider-parallelism option",
        "It takes a provider's name and a number: -provider-parallelism=github=2.",
      );
    return [name!, Number(limit)] as const;
  });
  return {
    ...lockingOptions(cli),
    parallelism: cli.flags.integer("parallelism") || undefined,
    providerParallelism: Object.fromEntries(limits),
  };
}

import { openSync, writeFileSync } from "node:fs";
import { DiagnosticError, error } from "@yuba/diagnostics";
import type { EngineOptions } from "@yuba/engine";
import { resolvePath } from "@yuba/paths";
import { fileError } from "../files.js";
import type { Invocation } from "../invocation.js";
import { overwriteProblem } from "../output-files.js";

const LEVELS = ["trace", "debug", "info", "warn", "error", "off"];

/** As in OpenTofu, a setting that names no level means the most detailed. */
const threshold = (setting: string | undefined): number =>
  setting ? Math.max(0, LEVELS.indexOf(setting.toLowerCase())) : LEVELS.indexOf("off");

/** A provider's line is usually JSON that names its level. */
function levelOf(line: string): string {
  const [, named, bracketed] = /"@level":\s*"(\w+)"|\[(TRACE|DEBUG|INFO|WARN|ERROR)\]/.exec(line) ?? [];
  return (named ?? bracketed ?? "debug").toLowerCase();
}

/** The engine's log options, as `TF_LOG`, `TF_LOG_CORE`, `TF_LOG_PROVIDER` and `TF_LOG_PATH` ask. */
export function logOptions({
  io: { env, cwd },
  terminal,
  directory,
}: Invocation): Pick<EngineOptions, "log" | "providerLog"> {
  const [core, provider] = [threshold(env.TF_LOG_CORE || env.TF_LOG), threshold(env.TF_LOG_PROVIDER || env.TF_LOG)];
  const off = LEVELS.indexOf("off");
  if (core === off && provider === off) return {};
  const print = env.TF_LOG_PATH
    ? appender(resolvePath(cwd, env.TF_LOG_PATH), directory)
    : (line: string) => terminal.printError(line);
  const write = (level: string, module: string, message: string): void => {
    const timestamp = new Date().toISOString();
    if (env.TF_LOG?.toLowerCase() !== "json")
      print(`${timestamp} ${`[${level.toUpperCase()}]`.padEnd(7)} ${module}: ${message}`);
    else print(JSON.stringify({ "@level": level, "@message": message, "@module": module, "@timestamp": timestamp }));
  };
  return {
    log: core > LEVELS.indexOf("info") ? undefined : (message) => write("info", "yuba", message),
    providerLog:
      provider === off
        ? undefined
        : (source, line) => {
            const level = levelOf(line);
            if (LEVELS.indexOf(level) >= provider) write(level, source, line);
          },
  };
}

function appender(path: string, directory: string): (line: string) => void {
  const problem = overwriteProblem(path, directory);
  if (problem)
    throw new DiagnosticError(
      error("Invalid TF_LOG_PATH", `The log would be added to ${path}, but ${problem}. Name another file.`),
    );
  let file: number;
  try {
    file = openSync(path, "a", 0o600);
  } catch (thrown) {
    throw fileError("Cannot write the log", path, thrown);
  }
  return (line) => {
    try {
      writeFileSync(file, `${line}\n`);
    } catch {
      // A log that cannot be kept is no reason to stop a run.
    }
  };
}

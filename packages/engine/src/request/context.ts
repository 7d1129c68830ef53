import { existsSync, readFileSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { formatAddress } from "@yuba/addresses";
import { diskFiles, memoryFiles, type ModuleFiles } from "@yuba/config";
import { DiagnosticError, error } from "@yuba/diagnostics";
import { createFunctions, type Files } from "@yuba/functions";
import type { FunctionDefinition } from "@yuba/hcl";
import type { Place } from "@yuba/installer";
import type { ProgressEvent } from "@yuba/lifecycle";
import { followLinks, resolvePath } from "@yuba/paths";
import type { PlanInputs } from "@yuba/planning";
import { DEFAULT_WORKSPACE, memoryBackend, type Backend } from "@yuba/state";
import type { Value } from "@yuba/values";
import { checked, invalidCall, text } from "./check.js";
import { guarded } from "./listener.js";
import { layeredFiles } from "./memory-files.js";
import type { EngineEvent, EngineOptions, Tracer } from "./options.js";

/** Where an engine with no directory takes itself to be. Nothing is read from it or written to it. */
const NOWHERE = "/yuba";

/** One engine's surroundings, worked out from its options. */
export class Context {
  readonly options: EngineOptions;
  /** Absent for an engine that lives wholly in memory. */
  readonly place: Place | undefined;
  /** With no link in it, as after a change of directory. */
  readonly directory: string;
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly files: ModuleFiles;
  /** The backend that stands in for the configuration's. */
  readonly backend: Backend | undefined;
  readonly trace: Tracer;
  /** Answers to `askVariable`, so that nothing is asked twice. */
  readonly answers = new Map<string, string>();
  /** By the address of a `terraform_remote_state`: the sensitive outputs that it last read, as stored and as foreseen. */
  readonly remoteSecrets = new Map<string, readonly (readonly [name: string, value: Value])[]>();
  /** For an engine with no directory to keep it in. */
  selectedWorkspace = DEFAULT_WORKSPACE;
  readonly #functionFiles: Files | undefined;

  constructor(options: EngineOptions) {
    const { directory, files, env = {} } = options;
    if (directory === undefined && !files) throw invalidCall("An Engine needs a directory, files, or both.");
    if (options.localState && (options.backend || directory === undefined))
      throw invalidCall("options.localState needs a directory, and cannot be used with options.backend.");
    const log = guarded(options.log);
    this.options = {
      ...options,
      log,
      onEvent: guarded(options.onEvent, log),
      providerLog: guarded(options.providerLog, log),
    };
    this.env = env;
    const given = resolvePath(".", directory ?? NOWHERE);
    this.directory = resolve(followLinks(".", given));
    this.cwd = (options.cwd ?? given).replaceAll(sep, "/");
    const dataDirectory = resolvePath(this.directory, env.TF_DATA_DIR || ".terraform");
    this.place =
      directory === undefined
        ? undefined
        : { directory: this.directory, dataDirectory, env, homeDirectory: options.homeDirectory ?? env.HOME };
    const source = files
      ? overlaid(memoryFiles(files), this.place && diskFiles(this.directory))
      : diskFiles(this.directory);
    this.files = { ...source, parse: options.commons?.parse };
    this.#functionFiles = files && layeredFiles(this.directory, files, this.place !== undefined);
    this.backend = options.backend ?? (this.place ? undefined : memoryBackend());
    this.trace = options.trace ?? ((_name, _attributes, run) => run());
  }

  readonly emit = (event: EngineEvent | ProgressEvent): void => {
    const { onEvent, log } = this.options;
    if (!("task" in event)) return onEvent?.(event);
    if (!onEvent && !log) return;
    const address = formatAddress(event.task.address);
    if (event.type !== "output") log?.(`${event.task.action} ${address}: ${event.type}`);
    onEvent?.({ address, ...event });
  };

  /** What planning and applying tell of their work. */
  get observers(): Pick<PlanInputs, "onProgress" | "log"> {
    const { onEvent, log } = this.options;
    return { onProgress: (onEvent ?? log) && this.emit, log };
  }

  /** Where a run may keep its journal, the preferred place first. The others serve when that is read-only. */
  get journalDirectories(): string[] {
    if (!this.place) return [];
    const { directory, dataDirectory, homeDirectory } = this.place;
    const inHome = homeDirectory && join(homeDirectory, ".terraform.d", "journal", dataDirectory.replace(":", ""));
    return [join(dataDirectory, "journal"), join(directory, ".terraform.journal"), ...(inHome ? [inHome] : [])];
  }

  /** Read afresh each time, as another command may have selected another. */
  workspace(): string {
    const selected = this.place && join(this.place.dataDirectory, "environment");
    const name =
      this.options.workspace ||
      this.env.TF_WORKSPACE ||
      (selected && existsSync(selected) && readFileSync(selected, "utf8").trim()) ||
      this.selectedWorkspace;
    return checkedWorkspace(name);
  }

  functions(impure: "unknown" | "call", planTimestamp?: string): ReadonlyMap<string, FunctionDefinition> {
    return createFunctions({
      baseDirectory: this.directory,
      spelledDirectory: resolve(followLinks(".", this.cwd)) === this.directory ? this.cwd : undefined,
      homeDirectory: this.place?.homeDirectory,
      files: this.#functionFiles,
      impure,
      planTimestamp,
    });
  }
}

export function checkedWorkspace(name: string): string {
  if (/^[\w.~$&+=:@-]+$/.test(checked("name", text, name))) return name;
  const detail = `${JSON.stringify(name)} cannot name a workspace. Use only characters that are safe in a URL's path.`;
  throw new DiagnosticError(error("Invalid workspace name", detail));
}

/** The files of both, and of two with one name the first's. */
function overlaid(first: ModuleFiles, second: ModuleFiles | undefined): ModuleFiles {
  if (!second) return first;
  return {
    async list(directory) {
      const [upper, lower] = [await first.list(directory), await second.list(directory)];
      return upper && lower ? [...new Set([...upper, ...lower])] : (upper ?? lower);
    },
    read: (path) => first.read(path).catch(() => second.read(path)),
  };
}

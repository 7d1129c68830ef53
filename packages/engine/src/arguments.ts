// What each of the engine's entry points takes.
import * as v from "valibot";
import type { ValidateOptions } from "./configuration/validate.js";
import type { TestDirectoryOptions } from "./configuration/load.js";
import type { InitFromPlanOptions } from "./init/from-plan.js";
import type { InitOptions } from "./init/init.js";
import type { LoginOptions, ModuleOptions } from "./init/installing.js";
import type { LockProvidersOptions, PlatformOptions } from "./init/packages.js";
import {
  binary,
  callback,
  flag,
  having,
  limit,
  locking,
  name,
  options,
  question,
  record,
  signal,
  state,
  text,
  texts,
} from "./request/check.js";
import type { Members } from "./request/check.js";
import { Commons } from "./request/commons.js";
import type { EngineOptions } from "./request/options.js";
import type { ApplyOptions, RunOptions } from "./runs/apply.js";
import type { PlanOptions } from "./runs/plan.js";
import type { QueryOptions } from "./runs/query.js";
import type { SandboxOptions } from "./runs/sandbox.js";
import type { HoldOptions } from "./runs/saved-plan.js";
import type { LockingOptions } from "./storage/session.js";
import type { EditOptions, PushOptions } from "./storage/stored-state.js";

const listener = v.function();
const sourceList = v.array(having("an object with a kind", "kind"));

export const SNAPSHOT = v.looseObject({ state, lineage: text, serial: v.number() });

export const ENGINE = options<EngineOptions>({
  directory: name,
  configurationDirectory: text,
  files: record(v.union([text, binary]), "strings and Uint8Arrays"),
  variables: record(v.unknown(), "values"),
  variableSources: sourceList,
  askVariable: callback("askVariable"),
  providers: record(v.function(), "provider factories"),
  backend: having("a Backend", "store", "workspaces"),
  localState: options<NonNullable<EngineOptions["localState"]>>({
    overridePath: text,
    outPath: text,
    backupPath: text,
  }),
  workspace: name,
  env: record(v.optional(text), "strings"),
  homeDirectory: text,
  cwd: text,
  commons: v.instance(Commons),
  foresee: callback("foresee"),
  onEvent: listener,
  showSensitive: v.boolean(),
  log: listener,
  providerLog: listener,
  trace: v.function(),
});

const running: Members<RunOptions> = {
  ...locking,
  parallelism: limit,
  providerParallelism: record(limit, "whole numbers, 1 or more"),
};
const planning: Members<Omit<PlanOptions, "generateConfigOut">> = {
  ...running,
  mode: v.picklist(["normal", "destroy", "refresh-only"]),
  refresh: v.union([flag, v.literal("changed")]),
  order: v.picklist(["instance", "resource"]),
  targets: v.pipe(texts, v.nonEmpty("must name at least one address. To take in everything, leave it out")),
  excludes: texts,
  replace: texts,
  invoke: text,
  allowDeferral: flag,
  allowEmpty: flag,
};
const modules: Members<ModuleOptions> = { testDirectory: text, upgrade: flag, signal };
const platforms: Members<PlatformOptions> = { platforms: texts, signal };

export const LOCKING = options<LockingOptions>(locking);
export const RUN = options<RunOptions>(running);
export const PLAN = options<PlanOptions>({ ...planning, generateConfigOut: text });
export const QUERY = options<QueryOptions>({
  signal,
  parallelism: running.parallelism,
  providerParallelism: running.providerParallelism,
  generateConfigOut: name,
});
export const APPLY = options<ApplyOptions>({
  ...planning,
  approve: question("approve"),
  attended: flag,
  converge: flag,
});
export const APPROVER = v.picklist(["person", "program", "nobody"]);
export const HOLD = options<HoldOptions>({
  ...locking,
  purpose: v.union([v.picklist(["plan", "apply"]), having("a Proposal", "plan")]),
});

export const SANDBOX = options<SandboxOptions>(
  {
    configuration: having("a Configuration", "module", "children"),
    variables: having("a Map", "get"),
    state,
    plan: options({ mode: planning.mode, refresh: planning.refresh, targets: planning.targets, replace: texts }),
    validate: flag,
    standIns: having("an object with provider and instance", "provider", "instance"),
  },
  "configuration",
  "variables",
  "state",
);

export const INIT = options<InitOptions>({
  ...locking,
  ...modules,
  backend: flag,
  backendConfig: sourceList,
  backendChange: v.picklist(["migrate", "reconfigure"]),
  askBackendArgument: callback("askBackendArgument"),
  chooseWorkspace: callback("chooseWorkspace"),
  confirmMigration: question("confirmMigration"),
  modules: flag,
  fromModule: text,
  lockfile: v.literal("readonly"),
  pluginDirectories: texts,
});
export const INIT_FROM_PLAN = options<InitFromPlanOptions>({ pluginDirectories: texts, signal });
export const MODULES = options<ModuleOptions>(modules);
export const PLATFORMS = options<PlatformOptions>(platforms);
export const LOCK_PROVIDERS = options<LockProvidersOptions>({
  ...platforms,
  providers: texts,
  fsMirror: text,
  netMirror: text,
  ociMirror: text,
});
export const LOGIN = options<LoginOptions>(
  { openBrowser: callback("openBrowser"), confirm: question("confirm"), askToken: callback("askToken"), signal },
  "openBrowser",
);
export const TESTS = options<TestDirectoryOptions>({ testDirectory: text });
export const VALIDATE = options<ValidateOptions>({ testDirectory: text, tests: flag, queries: flag });

export const READ_STATE = options({ checkVersion: flag });
export const LOAD_STATE = options({ lineage: text });
export const EDIT = options<EditOptions>({ ...locking, file: text, stampBackup: flag });
export const PUSH = options<PushOptions>({ ...locking, force: flag });
export const SETTLING = v.union([v.literal("all"), texts], 'must be a list of addresses, or "all"');

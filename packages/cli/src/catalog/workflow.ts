import {
  BACKUP,
  choice,
  IGNORE_REMOTE_VERSION,
  INPUT,
  integer,
  JSON_STREAM,
  LOCKING,
  off,
  on,
  outputFile,
  PARALLELISM,
  RECURSIVE,
  SHOW_SENSITIVE,
  STATE,
  STATE_OUT,
  TEST_DIRECTORY,
  text,
  unlisted,
  UNUSED_TARGETS,
  VARIABLES,
  type Flag,
} from "./flags.js";
import type { Command } from "./command.js";

const MODES: readonly Flag[] = [
  on("destroy", "Plan to destroy every object."),
  on("refresh-only", "Plan only to record what has changed outside."),
];

const TARGETING: readonly Flag[] = [
  text(
    "target",
    "ADDRESS",
    "Plan only this and what it depends on. Takes patterns: module.app[*].aws_s3_bucket.*. May be repeated.",
  ),
  text("target-file", "PATH", "Read targets from a file, one a line."),
  text("exclude", "ADDRESS", "Leave out this and what depends on it. Takes patterns. May be repeated."),
  text("exclude-file", "PATH", "Read exclusions from a file, one a line."),
];

const REFRESH: Flag = {
  name: "refresh",
  kind: "bool",
  value: "false|changed",
  choices: ["changed"],
  help: "Read no objects afresh, or only those whose configuration would change and what they depend on.",
};
const REPLACE = text("replace", "ADDRESS", "Replace this instance even if nothing calls for it. May be repeated.");
const INVOKE = text("invoke", "ADDRESS", "Run only this action, and change no object.");

const PLANNING: readonly Flag[] = [
  REFRESH,
  ...TARGETING,
  ...VARIABLES,
  on(
    "allow-deferral",
    "Plan what can be planned, and list what must wait for an unknown count, for_each or provider setting.",
  ),
  choice(
    "order",
    ["instance", "resource"],
    "Start work when OpenTofu would (resource, the default), or as soon as the very instances that it refers to are done.",
  ),
];

export const PLAN_FORMAT: readonly Flag[] = [
  on("summary", "Show the plan as a tree with one line a change, and list the drift."),
  choice("format", ["text", "markdown"], "Show the plan as text, or as Markdown for a pull request."),
  SHOW_SENSITIVE,
];

const RUNNING: readonly Flag[] = [...PARALLELISM, ...LOCKING, INPUT, ...JSON_STREAM, STATE];
const AUTO_APPROVE = on("auto-approve", "Do not ask for approval.");
const SUPPRESS_FORGET_ERRORS = on(
  "suppress-forget-errors",
  "Let a destroy succeed though it only forgets some objects.",
);

export const WORKFLOW: readonly Command[] = [
  {
    name: "init",
    summary: "Prepare a working directory",
    description:
      "Sets up the backend, and installs the modules and providers that the configuration needs. It is safe to run again at any time.",
    narrates: true,
    flags: [
      on("upgrade", "Install the newest modules and providers that the constraints allow."),
      off("backend", "Leave the backend as it is."),
      text(
        "backend-config",
        "PATH|NAME=VALUE",
        "Complete the backend block from a file or with one setting. May be repeated.",
      ),
      on("reconfigure", "Take the new backend settings without moving any state."),
      on("migrate-state", "Copy the states from the previous backend to the new one."),
      on("force-copy", "As -migrate-state, answering yes to every question."),
      text("from-module", "SOURCE", "First copy this module into the directory, which must be empty."),
      off("get", "Install no modules."),
      text("plugin-dir", "PATH", "Look for providers only here. May be repeated."),
      choice("lockfile", ["readonly"], "Never change the dependency lock file; fail if it would have to change."),
      TEST_DIRECTORY,
      ...VARIABLES,
      ...LOCKING,
      INPUT,
      ...JSON_STREAM,
      off("cloud"),
      IGNORE_REMOTE_VERSION,
      ...UNUSED_TARGETS,
      ...RECURSIVE,
    ],
    load: async () => (await import("../commands/init.js")).init,
    loadRecursive: async () => (await import("../recursive/each.js")).init,
  },
  {
    name: "validate",
    summary: "Check the configuration",
    description:
      "Checks the configuration by itself. It needs installed modules and providers, but no state, credentials or values for variables.",
    operands: "[DIRECTORY]",
    flags: [
      on("json", "Print the result as one JSON document."),
      outputFile("json-into", "Write that document to a file, and print for a person as usual."),
      TEST_DIRECTORY,
      on("no-tests", "Do not check test files."),
      on("query", "Check query files, in place of test files."),
      ...VARIABLES,
      ...RECURSIVE,
    ],
    load: async () => (await import("../commands/validate.js")).validate,
    loadRecursive: async () => (await import("../recursive/each.js")).validate,
  },
  {
    name: "plan",
    summary: "Show the changes that the configuration calls for",
    description:
      "Compares the configuration with the real objects and shows what an apply would do. It changes nothing.",
    narrates: true,
    flags: [
      outputFile("out", 'Save the plan, for "yuba apply PATH".'),
      on("detailed-exitcode", "Exit with 2 if there are changes, 0 if there are none, and 1 on an error."),
      ...MODES,
      REPLACE,
      INVOKE,
      ...PLANNING,
      outputFile("generate-config-out", "Write a resource block to this new file for each import block that has none."),
      ...PLAN_FORMAT,
      ...RUNNING,
      ...unlisted(STATE_OUT, BACKUP),
      ...RECURSIVE,
    ],
    load: async () => (await import("../commands/plan.js")).plan,
    loadRecursive: async () => (await import("../recursive/run.js")).plan,
  },
  {
    name: "apply",
    summary: "Create, change and destroy objects",
    description:
      "Makes a plan, asks for approval and carries it out. Given a saved plan, it carries that out without asking.",
    operands: "[PLAN]",
    narrates: true,
    flags: [
      AUTO_APPROVE,
      SUPPRESS_FORGET_ERRORS,
      on("converge", "Plan and apply in rounds until nothing is deferred."),
      ...MODES,
      REPLACE,
      INVOKE,
      ...PLANNING,
      ...PLAN_FORMAT,
      ...RUNNING,
      STATE_OUT,
      BACKUP,
      ...RECURSIVE,
    ],
    load: async () => (await import("../commands/apply.js")).apply,
    loadRecursive: async () => (await import("../recursive/run.js")).apply,
  },
  {
    name: "destroy",
    summary: "Destroy every managed object",
    description: 'The same as "yuba apply -destroy".',
    narrates: true,
    flags: [
      AUTO_APPROVE,
      SUPPRESS_FORGET_ERRORS,
      ...PLANNING,
      ...PLAN_FORMAT,
      ...RUNNING,
      STATE_OUT,
      BACKUP,
      ...unlisted(...MODES, REPLACE),
      ...RECURSIVE,
    ],
    load: async () => (await import("../commands/apply.js")).destroy,
    loadRecursive: async () => (await import("../recursive/run.js")).destroy,
  },
  {
    name: "query",
    summary: "Find existing objects, and write the blocks that import them",
    description: "Runs the list blocks of the .tfquery.hcl files. It changes no object and no state.",
    narrates: true,
    flags: [
      outputFile(
        "generate-config-out",
        "Write a resource block and an import block to this new file for each object that the state lacks.",
      ),
      ...VARIABLES,
      ...PARALLELISM,
      INPUT,
      ...JSON_STREAM,
    ],
    load: async () => (await import("../commands/query.js")).query,
  },
  {
    name: "why",
    summary: "Trace a planned change to its root causes",
    description:
      "Shows why the instances at ADDRESS change in the saved plan, or else in a new one. ADDRESS may be a module, a resource or a pattern.",
    operands: "ADDRESS [PLAN]",
    flags: [
      on("json", "Print the chains as one JSON document."),
      outputFile("json-into", "Write that document to a file, and print for a person as usual."),
      ...MODES,
      REPLACE,
      ...PLANNING,
      ...PARALLELISM,
      ...LOCKING,
      INPUT,
      STATE,
      ...RECURSIVE,
    ],
    load: async () => (await import("../commands/why.js")).why,
    loadRecursive: async () => (await import("../recursive/review.js")).why,
  },
  {
    name: "view",
    summary: "Review a plan in a browser",
    description:
      "Serves a page for reviewing the saved plan, or else a new one, on 127.0.0.1 until it is interrupted. The page holds no sensitive value.",
    operands: "[PLAN]",
    flags: [
      outputFile("out", "Write the page as one self-contained HTML file instead."),
      integer("port", "Serve on this port. Default: any that is free."),
      ...MODES,
      REPLACE,
      ...PLANNING,
      ...PARALLELISM,
      ...LOCKING,
      INPUT,
      STATE,
      ...RECURSIVE,
    ],
    load: async () => (await import("../commands/view.js")).view,
    loadRecursive: async () => (await import("../recursive/review.js")).view,
  },
];

export const REFRESH_COMMAND: Command = {
  name: "refresh",
  summary: "Update the state to match the real objects",
  description: 'The same as "yuba apply -refresh-only -auto-approve", without showing the plan.',
  narrates: true,
  flags: [...TARGETING, ...VARIABLES, ...RUNNING, STATE_OUT, BACKUP, ...unlisted(...MODES, REFRESH, REPLACE)],
  load: async () => (await import("../commands/apply.js")).refresh,
};

import type { PlanOptions } from "@yuba/engine";
import { Roots, type RootsEvent, type RootsPlanOptions, type RootsProposal } from "@yuba/roots";
import { askVariable, engineOptions } from "../engine.js";
import { readNamed } from "../files.js";
import type { Invocation } from "../invocation.js";
import type { Task } from "../views/view.js";

const FOR_ONE_ROOT = [
  "invoke",
  "target",
  "target-file",
  "exclude",
  "exclude-file",
  "replace",
  "state",
  "state-out",
  "backup",
  "generate-config-out",
  "from-module",
  "raw",
];

/** The roots at and below the working directory, as the flags and the environment set them up. */
export function rootsFor(cli: Invocation, onEvent?: (event: RootsEvent) => void): Roots {
  const { flags, view } = cli;
  const misfit = FOR_ONE_ROOT.find((flag) => flags.all(flag).length > 0);
  if (misfit) cli.misuse("Conflicting flags", `-${misfit} is for one root, not for many. Use it with -chdir.`);
  const { env, homeDirectory, variableSources, trace, log, providerLog, onEvent: narrate } = engineOptions(cli);
  // A view knows a task again by its identity.
  const rooted = new WeakMap<Task, Task>();
  const inRoot = (task: Task, root: string): Task => rooted.get(task) ?? rooted.set(task, { ...task, root }).get(task)!;
  return new Roots({
    directory: cli.directory,
    roots: flags.all("root").length > 0 ? flags.all("root") : undefined,
    env,
    homeDirectory,
    variableSources,
    trace,
    log,
    providerLog,
    askVariable: cli.interactive ? (variable, root) => askVariable(cli, variable, root) : undefined,
    onEvent(told) {
      within(cli, "root" in told ? told.root : undefined, () => {
        if (told.type === "engine") {
          const { event, root } = told;
          narrate?.("task" in event ? { ...event, task: inRoot(event.task, root) } : event);
        } else if ("phase" in told && told.phase !== "init") view.turn?.(told);
        onEvent?.(told);
      });
    },
  });
}

export function within({ view }: Invocation, root: string | undefined, tell: () => void): void {
  view.within?.(root);
  try {
    tell();
  } finally {
    view.within?.(undefined);
  }
}

/** Without what is for one root, whose flags `rootsFor` refuses. */
export function forRoots({
  targets: _targets,
  excludes: _excludes,
  replace: _replace,
  invoke: _invoke,
  ...options
}: PlanOptions): RootsPlanOptions {
  return options;
}

export async function loadPlan(cli: Invocation, roots: Roots, name: string): Promise<RootsProposal> {
  if (cli.flags.all("root").length > 0)
    cli.misuse("Conflicting flags", "A saved plan has its roots already, so -root cannot be used with one.");
  return cli.need(await roots.loadPlan(readNamed(cli, name, "plan"), name));
}

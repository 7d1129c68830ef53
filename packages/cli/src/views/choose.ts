import { closeSync, writeFileSync } from "node:fs";
import { warningOf } from "@yuba/diagnostics";
import { jsonInto, openPrivate } from "../files.js";
import type { Invocation } from "../invocation.js";
import type { View } from "./view.js";

/** The view of a command that tells of its progress. */
export async function chooseView(cli: Invocation): Promise<View> {
  const { terminal, flags } = cli;
  const into = jsonInto(cli);
  if (flags.bool("json")) return new (await import("./json.js")).JsonView(cli, (line) => terminal.print(line));
  const live = terminal.isScreen ? new (await import("./live.js")).LiveArea(terminal) : undefined;
  const human = new (await import("./human.js")).HumanView(terminal, flags, live);
  if (!into) return human;

  let file: number | undefined = openPrivate(cli, into, "JSON output");
  const close = (): void => {
    if (file !== undefined) closeSync(file);
    file = undefined;
  };
  const write = (line: string): void => {
    try {
      if (file !== undefined) writeFileSync(file, `${line}\n`);
    } catch (thrown) {
      close();
      human.diagnostics([
        warningOf("system", "JSON output is incomplete", `${into} could not be written: ${(thrown as Error).message}.`),
      ]);
    }
  };
  return both([human, new (await import("./json.js")).JsonView(cli, write, close)]);
}

function both(views: readonly View[]): Required<View> {
  return {
    note: (...args) => views.forEach((view) => view.note(...args)),
    diagnostics: (...args) => views.forEach((view) => view.diagnostics(...args)),
    progress: (...args) => views.forEach((view) => view.progress?.(...args)),
    action: (...args) => views.forEach((view) => view.action?.(...args)),
    listing: (...args) => views.forEach((view) => view.listing?.(...args)),
    reminder: (...args) => views.forEach((view) => view.reminder?.(...args)),
    plan: (...args) => views.forEach((view) => view.plan?.(...args)),
    applying: (...args) => views.forEach((view) => view.applying?.(...args)),
    applied: (...args) => views.forEach((view) => view.applied?.(...args)),
    outputs: (...args) => views.forEach((view) => view.outputs?.(...args)),
    within: (...args) => views.forEach((view) => view.within?.(...args)),
    turn: (...args) => views.forEach((view) => view.turn?.(...args)),
    rootsPlan: (...args) => views.forEach((view) => view.rootsPlan?.(...args)),
    test: (...args) => views.forEach((view) => view.test?.(...args)),
    close: () => views.forEach((view) => view.close()),
  };
}

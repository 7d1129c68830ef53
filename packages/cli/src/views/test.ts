import type { Diagnostic } from "@yuba/diagnostics";
import { planToJson, stateToJson } from "@yuba/plans";
import { printable, renderPlan, renderState } from "@yuba/render";
import type { Leftover, RunResult, SuiteResult, TestStatus } from "@yuba/testing";
import type { Terminal } from "../terminal/terminal.js";
import type { TestReport, View } from "./view.js";

const WORDS = { pass: "pass", fail: "fail", error: "fail", skip: "skip" } as const;
const ABANDONED = 'The next "yuba test" writes their state to errored_test.tfstate.';

function tally({ counts }: SuiteResult): string {
  return `${counts.pass} passed, ${counts.fail + counts.error} failed${counts.skip > 0 ? `, ${counts.skip} skipped` : ""}.`;
}

const verdict = ({ status }: SuiteResult): string => (status === "pass" ? "Success!" : "Failure!");

const leftBehind = ({ path, run, savedAs }: Extract<TestReport, { type: "cleanup" }>): string =>
  `These objects from ${path}/${run} could not be destroyed. Destroy them yourself${savedAs ? `, using their state in ${savedAs}` : ""}:`;

const listed = (leftovers: readonly Leftover[]): string =>
  leftovers.map(({ address, deposed }) => `\n  - ${printable(address)}${deposed ? ` (${deposed})` : ""}`).join("");

/** Tells a person how the tests go. */
export function printTestReport(report: TestReport, view: View, terminal: Terminal): void {
  const painted = (status: TestStatus, text: string = WORDS[status]): string =>
    status === "skip" ? text : terminal.paint(status === "pass" ? "green" : "red", text);
  const options = { color: terminal.color, width: terminal.width };
  switch (report.type) {
    case "found":
      return;
    case "warnings":
      return view.diagnostics(report.diagnostics);
    case "file":
      terminal.print(`${printable(report.path)}... ${painted(report.status)}`);
      for (const { name, status, details, diagnostics } of report.runs) {
        terminal.print(`  run "${name}"... ${painted(status)}`);
        if (details?.state) terminal.print(renderState(details.state, details.plan.schemas, options).trimEnd());
        else if (details) terminal.print(renderPlan(details.plan, options).trimEnd());
        view.diagnostics(diagnostics);
      }
      return;
    case "cleanup":
      view.diagnostics(report.diagnostics);
      if (report.leftovers.length > 0)
        terminal.printError(`\n${printable(leftBehind(report))}${listed(report.leftovers)}`);
      return;
    case "abandoned": {
      const existing = listed(report.states.flatMap(({ leftovers }) => leftovers));
      const pending = listed(report.pending.map((address) => ({ address })));
      if (existing)
        terminal.printError(
          `\n${printable(report.path)} was not cleaned up. These objects exist:${existing}\n${ABANDONED}`,
        );
      if (pending) terminal.printError(`\nThese were being created, and may exist:${pending}`);
      return;
    }
    case "concluded":
      return terminal.print(`\n${painted(report.status, verdict(report))} ${tally(report)}`);
  }
}

/** `about` holds the members that say which file and run a message concerns. */
export interface TestStream {
  send(type: string | undefined, message: string, members: object, level?: string): void;
  diagnostics(diagnostics: readonly Diagnostic[], about?: object): void;
}

const resourcesJson = (leftovers: readonly Leftover[]): object[] =>
  leftovers.map(({ address, deposed }) => ({ instance: address, deposed_key: deposed }));

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

function detailsJson({ plan, state, configuration, schemas }: NonNullable<RunResult["details"]>): unknown {
  if (state) return stateToJson(state, plan.schemas);
  const json = planToJson(plan, { configuration, providerSchemas: schemas });
  return json instanceof Map ? new Map([...json].filter(([key]) => key !== "prior_state")) : json;
}

/** The same as OpenTofu's `-json` messages. */
export function streamTestReport(report: TestReport, stream: TestStream): void {
  const send = (type: string, message: string, body: unknown, about?: object, level?: string): void =>
    stream.send(type, message, { ...about, [type]: body }, level);
  switch (report.type) {
    case "warnings":
      return stream.diagnostics(report.diagnostics);
    case "found": {
      const runs = counted([...report.files.values()].flat().length, "run block");
      return send(
        "test_abstract",
        `Found ${counted(report.files.size, "file")} and ${runs}`,
        new Map(Array.from(report.files, ([path, names]) => [path, names.length > 0 ? names : null])),
      );
    }
    case "file": {
      const { path } = report;
      send("test_file", `${path}... ${WORDS[report.status]}`, { path, status: report.status }, { "@testfile": path });
      for (const { name, status, details, diagnostics } of report.runs) {
        const about = { "@testfile": path, "@testrun": name };
        send("test_run", `  "${name}"... ${WORDS[status]}`, { path, run: name, status }, about);
        const shown = details?.state ? "state" : "plan";
        if (details) send(`test_${shown}`, `The ${shown} of run "${name}"`, detailsJson(details), about);
        stream.diagnostics(diagnostics, about);
      }
      return;
    }
    case "cleanup": {
      const about = { "@testfile": report.path, "@testrun": report.run };
      if (report.leftovers.length > 0)
        send("test_cleanup", leftBehind(report), { failed_resources: resourcesJson(report.leftovers) }, about, "error");
      // OpenTofu gives this message no type.
      if (report.leftovers.length > 0 && report.savedAs)
        stream.send(undefined, `Wrote their state to ${report.savedAs}`, {});
      return stream.diagnostics(report.diagnostics, about);
    }
    case "abandoned": {
      const { path, states, pending } = report;
      if (states.length + pending.length === 0) return;
      const named = new Map(states.map(({ run, leftovers }) => [run, resourcesJson(leftovers)]));
      const state = named.get(undefined);
      named.delete(undefined);
      const body = {
        state,
        states: named.size > 0 ? named : undefined,
        planned: pending.length > 0 ? pending : undefined,
      };
      return send("test_interrupt", `${path} left objects behind. ${ABANDONED}`, body, { "@testfile": path }, "error");
    }
    case "concluded": {
      const { pass: passed, fail: failed, error: errored, skip: skipped } = report.counts;
      return send("test_summary", `${verdict(report)} ${tally(report)}`, {
        status: report.status,
        passed,
        failed,
        errored,
        skipped,
      });
    }
  }
}

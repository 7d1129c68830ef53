import type { Diagnostic } from "@yuba/diagnostics";
import { planToJson, stateToJson } from "@yuba/plans";
import { printable, renderPlan, renderState } from "@yuba/render";
import type { Leftover, RunResult, SuiteResult, TestEvent, TestStatus } from "@yuba/testing";
import type { Terminal } from "../terminal/terminal.js";
import type { View } from "./view.js";

export type TestNews = TestEvent | ({ readonly type: "concluded" } & SuiteResult);

const WORDS = { pass: "pass", fail: "fail", error: "fail", skip: "skip" } as const;
const ABANDONED = 'The next "yuba test" writes their state to errored_test.tfstate.';

function tally({ counts }: SuiteResult): string {
  return `${counts.pass} passed, ${counts.fail + counts.error} failed${counts.skip > 0 ? `, ${counts.skip} skipped` : ""}.`;
}

const verdict = ({ status }: SuiteResult): string => (status === "pass" ? "Success!" : "Failure!");

const leftBehind = ({ path, run, savedAs }: Extract<TestNews, { type: "cleanup" }>): string =>
  `These objects from ${path}/${run} could not be destroyed. Destroy them yourself${savedAs ? `, using their state in ${savedAs}` : ""}:`;

const listed = (leftovers: readonly Leftover[]): string =>
  leftovers.map(({ address, deposed }) => `\n  - ${printable(address)}${deposed ? ` (${deposed})` : ""}`).join("");

/** Tells a person how the tests go. */
export function printTestNews(news: TestNews, view: View, terminal: Terminal): void {
  const painted = (status: TestStatus, text: string = WORDS[status]): string =>
    status === "skip" ? text : terminal.paint(status === "pass" ? "green" : "red", text);
  const options = { color: terminal.color, width: terminal.width };
  switch (news.type) {
    case "found":
      return;
    case "warnings":
      return view.diagnostics(news.diagnostics);
    case "file":
      terminal.print(`${printable(news.path)}... ${painted(news.status)}`);
      for (const { name, status, details, diagnostics } of news.runs) {
        terminal.print(`  run "${name}"... ${painted(status)}`);
        if (details?.state) terminal.print(renderState(details.state, details.plan.schemas, options).trimEnd());
        else if (details) terminal.print(renderPlan(details.plan, options).trimEnd());
        view.diagnostics(diagnostics);
      }
      return;
    case "cleanup":
      view.diagnostics(news.diagnostics);
      if (news.leftovers.length > 0) terminal.printError(`\n${printable(leftBehind(news))}${listed(news.leftovers)}`);
      return;
    case "abandoned": {
      const existing = listed(news.states.flatMap(({ leftovers }) => leftovers));
      const pending = listed(news.pending.map((address) => ({ address })));
      if (existing)
        terminal.printError(
          `\n${printable(news.path)} was not cleaned up. These objects exist:${existing}\n${ABANDONED}`,
        );
      if (pending) terminal.printError(`\nThese were being created, and may exist:${pending}`);
      return;
    }
    case "concluded":
      return terminal.print(`\n${painted(news.status, verdict(news))} ${tally(news)}`);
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
export function streamTestNews(news: TestNews, stream: TestStream): void {
  const send = (type: string, message: string, body: unknown, about?: object, level?: string): void =>
    stream.send(type, message, { ...about, [type]: body }, level);
  switch (news.type) {
    case "warnings":
      return stream.diagnostics(news.diagnostics);
    case "found": {
      const runs = counted([...news.files.values()].flat().length, "run block");
      return send(
        "test_abstract",
        `Found ${counted(news.files.size, "file")} and ${runs}`,
        new Map(Array.from(news.files, ([path, names]) => [path, names.length > 0 ? names : null])),
      );
    }
    case "file": {
      const { path } = news;
      send("test_file", `${path}... ${WORDS[news.status]}`, { path, status: news.status }, { "@testfile": path });
      for (const { name, status, details, diagnostics } of news.runs) {
        const about = { "@testfile": path, "@testrun": name };
        send("test_run", `  "${name}"... ${WORDS[status]}`, { path, run: name, status }, about);
        const shown = details?.state ? "state" : "plan";
        if (details) send(`test_${shown}`, `The ${shown} of run "${name}"`, detailsJson(details), about);
        stream.diagnostics(diagnostics, about);
      }
      return;
    }
    case "cleanup": {
      const about = { "@testfile": news.path, "@testrun": news.run };
      if (news.leftovers.length > 0)
        send("test_cleanup", leftBehind(news), { failed_resources: resourcesJson(news.leftovers) }, about, "error");
      // OpenTofu gives this message no type.
      if (news.leftovers.length > 0 && news.savedAs) stream.send(undefined, `Wrote their state to ${news.savedAs}`, {});
      return stream.diagnostics(news.diagnostics, about);
    }
    case "abandoned": {
      const { path, states, pending } = news;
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
      const { pass: passed, fail: failed, error: errored, skip: skipped } = news.counts;
      return send("test_summary", `${verdict(news)} ${tally(news)}`, {
        status: news.status,
        passed,
        failed,
        errored,
        skipped,
      });
    }
  }
}

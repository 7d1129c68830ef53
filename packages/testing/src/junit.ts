import type { Diagnostic } from "@yuba/diagnostics";
import { renderDiagnostics } from "@yuba/render";
import type { CleanupResult, FileResult, RunResult, SuiteResult } from "./results.js";

/** XML has no way to write the other characters, not even as references. */
const UNWRITABLE = /[^\t\n\r\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

function escaped(text: string, special: RegExp): string {
  return text.replace(UNWRITABLE, "\ufffd").replace(special, (character) => `&#${character.charCodeAt(0)};`);
}

const content = (text: string): string => escaped(text, /[&<>\r]/g);

function element(name: string, attributes: Readonly<Record<string, string | number>>, inner = ""): string {
  const written = Object.entries(attributes).map(
    ([key, value]) => ` ${key}="${escaped(String(value), /[&<>"\t\n\r]/g)}"`,
  );
  return `<${name}${written.join("")}${inner ? `>${inner}</${name}>` : "/>"}\n`;
}

const described = (diagnostics: readonly Diagnostic[]): string =>
  renderDiagnostics(diagnostics, { color: false, width: 120, consolidateWarnings: false }).trim();

function totals(runs: readonly RunResult[]): Record<string, string | number> {
  const count = (wanted: RunResult["status"]): number => runs.filter(({ status }) => status === wanted).length;
  const time = runs.reduce((sum, { milliseconds }) => sum + milliseconds, 0) / 1000;
  return { tests: runs.length, failures: count("fail"), errors: count("error"), skipped: count("skip"), time };
}

function verdict({ status, diagnostics }: RunResult): string {
  if (status === "skip") return element("skipped", {});
  const text = content(described(diagnostics));
  if (status === "pass") return text && element("system-err", {}, text);
  const first = diagnostics.find(({ severity }) => severity === "error");
  return status === "fail"
    ? element("failure", { message: first?.detail ?? "" }, text)
    : element("error", { message: first?.summary ?? "" }, text);
}

function cleanupText({ diagnostics, leftovers }: CleanupResult): string[] {
  return [described(diagnostics), ...leftovers.map(({ address }) => `Not destroyed: ${address}`)].filter(Boolean);
}

function suite({ path, runs, cleanups }: FileResult): string {
  const cases = runs.map((run) =>
    element("testcase", { name: run.name, classname: path, time: run.milliseconds / 1000 }, verdict(run)),
  );
  const trouble = content(cleanups.flatMap(cleanupText).join("\n"));
  return element(
    "testsuite",
    { name: path, ...totals(runs) },
    `\n${cases.join("")}${trouble && element("system-err", {}, trouble)}`,
  );
}

/** A JUnit report: a suite for each file, and a case for each run. */
export function junitXml({ files }: SuiteResult): string {
  const all = element("testsuites", totals(files.flatMap(({ runs }) => runs)), `\n${files.map(suite).join("")}`);
  return `<?xml version="1.0" encoding="UTF-8"?>\n${all}`;
}

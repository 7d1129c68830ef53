import { locate } from "@yuba/diagnostics";
import { encodeJson, unmarkDeep } from "@yuba/values";
import { earlyVariables, loadConfiguration, localModules, memoryFiles } from "../src/index.js";

export const early = (sources = []) => ({
  functions: new Map(),
  workspace: "staging",
  cwd: "/home/project",
  variable: earlyVariables(sources),
});

/** A string is the text of main.tf. In it, `;` stands for a line break that the line numbers count. */
export function filesOf(given) {
  const files = Object.entries(typeof given === "string" ? { "main.tf": given } : given);
  return memoryFiles(
    new Map(files.map(([name, text]) => [name, typeof text === "string" ? text.replaceAll(";", "\n") : text])),
  );
}

export const load = (given, options = {}) =>
  loadConfiguration({ files: filesOf(given), resolver: localModules, early: early(), ...options });

export async function loadSound(given, options = {}) {
  const { value, diagnostics } = await load(given, options);
  expect(diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  return value;
}

/** `file:line summary` for each, with main.tf left out and a warning in brackets. */
export function places(diagnostics) {
  return diagnostics.map(({ severity, summary, subject }) => {
    const place = subject ? `${subject.file.name}:${locate(subject).start.line} `.replace(/^main\.tf:/, "") : "";
    return severity === "warning" ? `(${place}${summary})` : place + summary;
  });
}

export const problems = async (given, options = {}) => places((await load(given, options)).diagnostics);

export const plain = (value) => JSON.parse(encodeJson(unmarkDeep(value), value.type));

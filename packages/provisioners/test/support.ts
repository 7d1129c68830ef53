import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { coerceValue } from "@yuba/providers";
import { fromPlain, withMarks } from "@yuba/values";
import { createProvisioners } from "../src/index.js";

const root = realpathSync(mkdtempSync(join(tmpdir(), "yuba-")));
afterAll(() => rmSync(root, { recursive: true }));
export const folder = () => mkdtempSync(join(root, "case-"));

/** Gives the lines of output, and the errors' text. */
export async function run(
  type,
  config,
  { connection = null, env = {}, cwd = root, signal = undefined, marks = [], onLine = (_line) => {} } = {},
) {
  const { types, connectionSchema } = createProvisioners({ env: { PATH: process.env.PATH, ...env }, cwd });
  const [provisioner, lines] = [types.get(type), []];
  const diagnostics = await provisioner.run({
    config: withMarks(coerceValue(fromPlain(config), provisioner.schema).value, marks),
    connection: coerceValue(fromPlain(connection), connectionSchema).value,
    onOutput: (line) => void (lines.push(line), onLine(line)),
    signal,
  });
  return { lines, error: diagnostics.map(({ detail }) => detail).join() };
}

/** A signal, and a listener that aborts it at the first line that matches. */
export function abortAt(pattern) {
  const controller = new AbortController();
  return { signal: controller.signal, onLine: (line) => pattern.test(line) && controller.abort() };
}

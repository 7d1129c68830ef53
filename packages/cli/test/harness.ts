import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { PassThrough } from "node:stream";
import { run } from "../src/index.js";

const roots = [];
afterAll(() => roots.forEach((root) => rmSync(root, { recursive: true, force: true })));

export function scratch() {
  roots.push(mkdtempSync(join(tmpdir(), "yuba-cli-")));
  return roots.at(-1);
}

export const jsonLines = (text) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** A working directory, and a way to run command lines in it without leaving the process. */
export function project(files = {}, baseEnv = {}) {
  const [directory, home] = [scratch(), scratch()];
  const write = (name, content) => {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), content);
  };
  for (const [name, content] of Object.entries(files)) write(name, content);

  /** A string is split at spaces. `input` null leaves standard input open. */
  function start(line, { input = "", env = {}, screen = undefined, ...io } = {}) {
    const [stdin, stdout, stderr] = [new PassThrough(), new PassThrough(), new PassThrough()];
    if (screen) Object.assign(stdout, { isTTY: true, ...screen });
    if (input !== null) stdin.end(input);
    const seen = { out: "", err: "" };
    stdout.on("data", (chunk) => (seen.out += chunk));
    stderr.on("data", (chunk) => (seen.err += chunk));
    const argv = typeof line === "string" ? line.split(" ").filter(Boolean) : line;
    const surroundings = { cwd: directory, env: { PATH: process.env.PATH, HOME: home, ...baseEnv, ...env } };
    const done = run(argv, { ...surroundings, stdin, stdout, stderr, ...io }).then((code) => ({ code, ...seen }));
    return { done, seen, stdin };
  }

  const yuba = (line, options) => start(line, options).done;
  return {
    directory,
    home,
    write,
    start,
    yuba,
    /** Standard output, of a command that must succeed. */
    async ok(line, options) {
      const { code, out, err } = await yuba(line, options);
      if (code !== 0) throw new Error(`${line} ended with ${code}:\n${err}${out}`);
      return out;
    },
    read: (name) => readFileSync(join(directory, name), "utf8"),
    has: (name) => existsSync(join(directory, name)),
  };
}

export async function until(condition) {
  while (!condition()) await new Promise((resolve) => setTimeout(resolve, 10));
}

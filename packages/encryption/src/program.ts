import { spawn } from "node:child_process";
import type { Value } from "@yuba/values";
import { member, parseOrNothing, plainArgument } from "./parts.js";
import type { EncryptionOptions } from "./types.js";

const TIME_LIMIT_MS = 60_000;

export function commandIn(config: Value, name: string): string[] {
  const words = plainArgument<(string | null)[]>(config, name) ?? [];
  if (words[0] && words.every((word): word is string => word !== null && !word.includes("\0"))) return words;
  throw new Error(`"${name}" must list a program and its arguments`);
}

/**
 * Gives a program one JSON document, and reads its header line and one JSON document back.
 * What it prints is never quoted: even its standard error may hold a key, as when a script is traced.
 */
export async function askProgram(
  words: readonly string[],
  magic: string,
  input: unknown,
  { env, cwd }: EncryptionOptions,
): Promise<unknown> {
  const program = words[0]!;
  const output = await new Promise<Buffer>((resolve, reject) => {
    const child = spawn(program, words.slice(1), { env, cwd, stdio: ["pipe", "pipe", "ignore"] });
    const chunks: Buffer[] = [];
    const timer = setTimeout(() => {
      child.kill("SIGKILL");
      child.stdout.destroy();
      reject(new Error(`${program} gave no answer within a minute`));
    }, TIME_LIMIT_MS);
    child.stdout.on("data", (chunk: Buffer) => chunks.push(chunk));
    // A program that needs no input may end before it is written.
    child.stdin.on("error", () => {}).end(JSON.stringify(input));
    child.on("error", ({ code }: NodeJS.ErrnoException) =>
      reject(new Error(`${program} could not be started (${code})`)),
    );
    child.on("close", (code, signal) => {
      clearTimeout(timer);
      if (code === 0) resolve(Buffer.concat(chunks));
      else reject(new Error(`${program} ended with ${signal ?? `exit status ${code}`}; run it by hand to see why`));
    });
  });
  const end = output.indexOf("\n");
  const header = parseOrNothing(output.subarray(0, Math.max(end, 0)));
  if (member(header, "magic") !== magic || member(header, "version") !== 1) {
    throw new Error(`the first line that ${program} prints must be ${JSON.stringify({ magic, version: 1 })}`);
  }
  const answer = parseOrNothing(output.subarray(end));
  if (answer === undefined) throw new Error(`what ${program} prints after its first line is not JSON`);
  return answer;
}

// All that the service and its workers know is in one folder, so either can be restarted.
//   states/CUSTOMER   a customer's state and lock
//   plans/ID          plan (its bytes), about.json, events.jsonl, and once approved, worker (a process id)
import { appendFileSync, mkdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { localBackend } from "@yuba/state";

export const home = resolve(process.argv[2]);

/** A saved plan holds secrets, as a state does, so the folders are private. */
export function folder(...names) {
  mkdirSync(join(home, ...names), { recursive: true, mode: 0o700 });
  return join(home, ...names);
}

export const fileOf = (id, name) => join(home, "plans", id, name);

export const about = (id) => JSON.parse(readFileSync(fileOf(id, "about.json"), "utf8"));

export const backendOf = (customer) => localBackend({ directory: folder("states", customer) });

export const record = (id, event) => appendFileSync(fileOf(id, "events.jsonl"), `${JSON.stringify(event)}\n`);

/** Without a last line that is still being written. */
export const linesOf = (id) => readFileSync(fileOf(id, "events.jsonl"), "utf8").split("\n").slice(0, -1);

/** A worker ends with a "finished" event of its own. */
export const isFinished = (lines) => lines.at(-1)?.startsWith('{"type":"finished"');

export const errorsOf = (diagnostics) =>
  diagnostics.filter(({ severity }) => severity === "error").map(({ code, summary }) => ({ code, summary }));

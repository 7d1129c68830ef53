// Runs a task in every package that has it, with nothing sent anywhere.
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { run } from "./run.mjs";

const turbo = createRequire(import.meta.url).resolve("turbo/bin/turbo");
const flags = ["--env-mode=loose", "--log-order=grouped", "--continue", `--concurrency=${availableParallelism()}`];
const env = { ...process.env, TURBO_TELEMETRY_DISABLED: "1", TURBO_NO_UPDATE_NOTIFIER: "1" };

run(process.execPath, [turbo, "run", ...flags, ...process.argv.slice(2)], { env });

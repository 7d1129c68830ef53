// Applies one approved plan, from its bytes alone: node worker.mjs DATA_FOLDER ID
import { readFileSync } from "node:fs";
import { Engine } from "@yuba/engine";
import { about, backendOf, errorsOf, fileOf, folder, record } from "./store.mjs";

const id = process.argv[3];
const stop = new AbortController();
process.once("SIGTERM", () => stop.abort());

// The directory lasts, since it holds the journal from which a second worker recovers what a first one did.
const engine = new Engine({
  directory: folder("plans", id, "work"),
  backend: backendOf(about(id).customer),
  env: process.env,
  onEvent: (event) => record(id, event),
});

async function apply({ signal }) {
  const loaded = await engine.loadPlan(readFileSync(fileOf(id, "plan")));
  if (!loaded.ok) return loaded;
  const installed = await engine.initFromPlan(loaded.value, { signal });
  if (!installed.ok) return installed;
  return engine.applyPlan(loaded.value, { signal, lockTimeoutMs: 60_000 });
}

const { ok, value, diagnostics } = await apply(stop);
const { counts, redactedOutputs: outputs } = value ?? {};
record(id, { type: "finished", ok, counts, outputs, errors: errorsOf(diagnostics) });

// How long the library holds its host's event loop, and how soon it obeys an abort. Run `npm run build` first.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Engine } from "@yuba/engine";

const size = Number(process.argv[2] ?? 10_000);
const configuration = `
  resource "terraform_data" "first" {
    count = ${size / 2}
    input = { name = "first-\${count.index}" }
  }
  resource "terraform_data" "second" {
    count = ${size / 2}
    input = terraform_data.first[count.index].id
  }`;

async function measure(name, work) {
  let [last, longest] = [performance.now(), 0];
  const timer = setInterval(() => {
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
  }, 1);
  const began = performance.now();
  const result = await work();
  const took = performance.now() - began;
  await sleep(2);
  clearInterval(timer);
  if (result.ok === false) throw new Error(result.diagnostics[0].detail);
  console.log(`${name}: ${Math.round(took)} ms, longest stall ${Math.round(longest)} ms`);
  return result.value ?? result;
}

async function abort(name, request) {
  const due = performance.now() + 200;
  const { diagnostics } = await request({ signal: AbortSignal.timeout(200) });
  console.log(`${name}: ${diagnostics[0]?.code} ${Math.round(performance.now() - due)} ms after the abort was due`);
}

const directories = [1, 2].map(() => mkdtempSync(join(tmpdir(), "yuba-stalls-")));
try {
  const [engine, other] = directories.map(
    (directory) => new Engine({ directory, files: { "main.tf": configuration } }),
  );
  const proposal = await measure("plan", () => engine.plan());
  await measure("review", () => proposal.review());
  await measure("json", () => proposal.json());
  const bytes = await measure("save", () => proposal.save());
  const loaded = await measure("load", () => engine.loadPlan(bytes));
  await measure("apply", () => engine.applyPlan(loaded));
  await measure("plan again", () => engine.plan());
  await abort("aborted plan", (options) => engine.plan(options));
  await abort("aborted apply", (options) => other.applyPlan(loaded, options));
} finally {
  for (const directory of directories) rmSync(directory, { recursive: true });
}

// What one plan hands to an apply, and one round to the next.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { memoryBackend } from "@yuba/state";
import { Engine } from "../src/index.js";

test("a plan of format 1 applies, and leaves the notes that it did when it was saved", async () => {
  const directory = mkdtempSync(join(tmpdir(), "yuba-format-1-"));
  const engine = new Engine({ directory });
  const saved = await engine.loadPlan(readFileSync(join(__dirname, "fixtures/format-1.plan")));
  const { value, diagnostics } = await engine.applyPlan(saved.value);
  rmSync(directory, { recursive: true });
  expect(diagnostics).toEqual([]);
  const notes = Array.from(value.state.instances, ([name, { current }]) => [name, current]);
  expect(Object.fromEntries(notes)).toMatchObject({
    "terraform_data.base": { dependencies: [], createBeforeDestroy: true },
    "terraform_data.user": { dependencies: ["terraform_data.base"], createBeforeDestroy: true },
    "terraform_data.kept": {
      dependencies: ["terraform_data.base", "terraform_data.user"],
      createBeforeDestroy: false,
      skipDestroy: true,
    },
  });
});

test("converging runs a step that timestamp() triggers once", async () => {
  const main = `
    resource "terraform_data" "step" { triggers_replace = timestamp() }
    resource "terraform_data" "second" { for_each = toset([terraform_data.step.id]) }
    resource "terraform_data" "third" { for_each = toset([for one in terraform_data.second : one.id]) }`;
  const engine = new Engine({ files: { "main.tf": main }, backend: memoryBackend() });
  const approve = jest.fn(() => true);
  const { value } = await engine.apply({ converge: true, approve });
  expect([approve.mock.calls.length, value.counts]).toMatchObject([3, { added: 3, destroyed: 0 }]);
});

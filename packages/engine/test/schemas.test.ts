import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SOURCE, writeTestMirror } from "@yuba/test-provider";
import { Engine } from "../src/index.js";

const directory = mkdtempSync(join(tmpdir(), "yuba-schemas-"));
afterAll(() => rmSync(directory, { recursive: true }));

test("the schemas that are asked for come from the provider, though a plan takes them from the cache", async () => {
  const required = `terraform {\n required_providers {\n test = { source = "${SOURCE}" }\n }\n}`;
  writeFileSync(join(directory, "main.tf"), `${required}\nresource "test_file" "a" { path = "a" }`);
  const env = { PATH: process.env.PATH, TF_CLI_CONFIG_FILE: await writeTestMirror(directory, { protocol: 6 }) };
  await new Engine({ directory, env }).init();
  const asksForSchema = async (request) => {
    const calls = [];
    const engine = new Engine({ directory, env, trace: (name, _, run) => (calls.push(name), run()) });
    expect((await engine[request]()).ok).toBe(true);
    return calls.some((name) => name.includes("GetProviderSchema"));
  };
  expect([await asksForSchema("plan"), await asksForSchema("plan"), await asksForSchema("schemas")]).toEqual([
    true,
    false,
    true,
  ]);
});

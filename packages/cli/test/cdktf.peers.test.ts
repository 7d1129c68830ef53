import { execFile, execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { join } from "node:path";
import { promisify } from "node:util";
import { project, scratch } from "./harness.js";

const modules = join(process.env.YUBA_PEERS, "cdktf/node_modules");
const home = scratch();

beforeAll(() =>
  execFileSync(process.execPath, [join(__dirname, "../../../tooling/scripts/bundle.mjs"), "--out", home]),
);

const app = (state) => `const { App, DataResource, LocalBackend, TerraformOutput, TerraformStack } = require("cdktf");
const app = new App();
const stack = new TerraformStack(app, "shop");
new LocalBackend(stack, { path: __dirname + "/${state}" });
const server = new DataResource(stack, "server", { input: { size: "small" } });
new TerraformOutput(stack, "id", { value: server.id });
app.synth();`;

test("CDKTF deploys an app, moves its state and destroys it", async () => {
  const made = project({
    "cdktf.json": JSON.stringify({
      language: "typescript",
      app: "node main.js",
      projectId: "shop",
      sendCrashReports: false,
    }),
    "main.js": app("first.tfstate"),
  });
  // No telemetry, and no look for a newer release.
  const env = {
    PATH: process.env.PATH,
    HOME: made.home,
    NODE_PATH: modules,
    CHECKPOINT_DISABLE: "1",
    DISABLE_VERSION_CHECK: "1",
    TERRAFORM_BINARY_NAME: join(home, "bin/yuba.js"),
  };
  const cdktf = async (...args) =>
    (await promisify(execFile)(join(modules, ".bin/cdktf"), args, { cwd: made.directory, env, timeout: 60_000 }))
      .stdout;
  const resources = (name) => JSON.parse(made.read(name)).resources;

  await cdktf("deploy", "--auto-approve", "--outputs-file=outputs.json");
  const [{ instances }] = resources("first.tfstate");
  expect(JSON.parse(made.read("outputs.json"))).toEqual({ shop: { id: instances[0].attributes.id } });

  made.write("main.js", app("second.tfstate"));
  expect(await cdktf("deploy", "--auto-approve", "--migrate-state")).toContain("No changes.");
  expect(resources("second.tfstate")).toEqual(resources("first.tfstate"));

  // CDKTF offers its menu only at a terminal, and only once it has recognised Yuba's question.
  const { spawn } = createRequire(join(modules, "/"))("@cdktf/node-pty-prebuilt-multiarch");
  const terminal = spawn(join(modules, ".bin/cdktf"), ["destroy"], { cwd: made.directory, env, cols: 120 });
  const limit = setTimeout(() => terminal.kill(), 60_000);
  let seen = "";
  terminal.onData((text) => {
    if (!seen.includes("Dismiss") && (seen + text).includes("Dismiss")) setTimeout(() => terminal.write("\r"), 500);
    seen += text;
  });
  await new Promise((resolve) => terminal.onExit(resolve));
  clearTimeout(limit);
  expect(seen).toContain("1 destroyed");
  expect(resources("second.tfstate")).toEqual([]);
}, 180_000);

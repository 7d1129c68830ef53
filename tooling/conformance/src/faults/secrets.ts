// Where a sensitive value may end up: files that others can read, logs and error messages.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { need } from "../command.js";
import type { Sandbox } from "../sandbox.js";
import { Estate } from "./estate.js";
import type { Fault, Faults, Rig } from "./rig.js";

const SECRET = "plum-orbit-7431";
const VARIABLE = 'variable "secret" {\n  type      = string\n  sensitive = true\n}\n';
const APPLY = ["apply", "-auto-approve", "-input=false", "-no-color"];

/** Passes the secret to a provider, a local and an output. */
function useSecret(rig: Rig, round = 1): void {
  rig.box.write(
    "main.tf",
    `${VARIABLE}
    locals {
      login = "user${round}:\${var.secret}"
    }
    resource "null_resource" "holder" {
      triggers = { login = local.login }
    }
    output "login" {
      value     = local.login
      sensitive = true
    }\n`,
  );
}

async function fileModes(rig: Rig): Promise<string> {
  rig.box.env.TF_VAR_secret = SECRET;
  useSecret(rig);
  await rig.init();
  await rig.must(APPLY);
  useSecret(rig, 2);
  await rig.must(["plan", "-input=false", "-no-color", "-out=saved.plan"]);
  await rig.must(["apply", "-no-color", "saved.plan"]);
  const modes = ["terraform.tfstate", "terraform.tfstate.backup", "saved.plan"].map((name) => {
    const mode = statSync(rig.box.path(name)).mode & 0o777;
    rig.expect((mode & 0o004) === 0, "readable by others");
    return `${name} ${mode.toString(8)}`;
  });
  return modes.join(", ");
}

/** `supply` hands the secret over and returns the flags that this takes. The providers' own logs stay off. */
const traceLog =
  (supply: (box: Sandbox) => string[]): Fault =>
  async (rig) => {
    useSecret(rig);
    await rig.init();
    Object.assign(rig.box.env, { TF_LOG: "trace", TF_LOG_PROVIDER: "off" });
    const { stderr, output } = await rig.must([...APPLY, ...supply(rig.box)]);
    need(
      readFileSync(rig.box.path("terraform.tfstate"), "utf8").includes(SECRET),
      "the secret did not reach the state",
    );
    need(stderr.includes("null_resource.holder"), "the trace does not mention the resource");
    const leaks = output.split("\n").filter((line) => line.includes(SECRET));
    rig.expect(leaks.length === 0, "the secret is in the log");
    rig.transcript.push(...leaks.map((line) => `       leak: ${line.slice(0, 200)}`));
    return `in ${leaks.length} of ${stderr.trim().split("\n").length} lines`;
  };

const local = (expression: string): string => `locals {\n  wrong = ${expression}\n}\n`;

/** Mistakes whose natural error message would quote the value. */
const MISTAKES = {
  tonumber: local("tonumber(var.secret)"),
  arithmetic: local("var.secret + 1"),
  index: local("{ a = 1 }[var.secret]"),
  lookup: local("lookup({ a = 1 }, var.secret)"),
  file: local("file(var.secret)"),
  cidrhost: local("cidrhost(var.secret, 1)"),
  regex: local('regex("(${var.secret}", "a")'),
  "duplicate key": local("{ for key in [var.secret, var.secret] : key => 1 }"),
  "for element": local('[for word in split(",", var.secret) : word + 1]'),
  for_each: 'resource "terraform_data" "wrong" {\n  for_each = toset([var.secret])\n}\n',
  precondition:
    'output "wrong" {\n  value = 1\n  precondition {\n    condition     = var.secret == ""\n    error_message = "Got ${var.secret}."\n  }\n}\n',
};

async function errorMessages(rig: Rig): Promise<string> {
  rig.box.env.TF_VAR_secret = SECRET;
  rig.box.write("main.tf", VARIABLE);
  await rig.init();
  await rig.must(["plan", "-input=false"]);
  const leaking = new Set<string>();
  for (const [name, mistake] of Object.entries(MISTAKES)) {
    rig.box.write("main.tf", VARIABLE + mistake);
    for (const format of ["-no-color", "-json"]) {
      const result = await rig.run(["plan", "-input=false", format]);
      rig.expectError(result);
      if (result.output.includes(SECRET)) leaking.add(name);
    }
  }
  rig.expect(leaking.size === 0, `the secret is shown by: ${[...leaking].join(", ")}`);
  return `in ${leaking.size} of ${Object.keys(MISTAKES).length} errors`;
}

/** A killed apply to a remote backend leaves its journal behind, which must not give the state's secrets away. */
async function afterCrash(rig: Rig): Promise<string> {
  const estate = await Estate.create(rig, "http", 40);
  rig.box.env.TF_VAR_secret = SECRET;
  rig.box.write("secret.tf", `${VARIABLE}resource "terraform_data" "holder" { input = var.secret }\n`);
  // The other objects wait for the holder, so its result is in the journal before any of theirs.
  rig.box.write("wait_override.tf", 'resource "restapi_object" "item" { force_new = [terraform_data.holder.id] }\n');
  const run = await estate.midApply();
  await run.crash();
  const paths = readdirSync(rig.box.root, { recursive: true, encoding: "utf8" }).filter(
    (path) => !path.includes("terraform-provider-") && statSync(join(rig.box.root, path)).isFile(),
  );
  const leaks = paths.filter((path) => readFileSync(join(rig.box.root, path)).includes(SECRET));
  rig.expect(leaks.length === 0, `the secret is in ${leaks.join(", ")}`);
  return `in ${leaks.length} of ${paths.length} files`;
}

export const secretFaults: Faults = {
  "secret-after-crash": afterCrash,
  "secret-modes": fileModes,
  "secret-log-tfvars": traceLog((box) => {
    box.write("secret.tfvars", `secret = "${SECRET}"\n`);
    return ["-var-file=secret.tfvars"];
  }),
  "secret-log-flag": traceLog(() => [`-var=secret=${SECRET}`]),
  "secret-errors": errorMessages,
};

import { execFile, spawn } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { aes, block, ciphers, CONFIGURATIONS, load, opened, STATE, target, wrapped } from "./support.js";

const peer = (name) => join(process.env.YUBA_PEERS, "bin", name);
const root = mkdtempSync(join(tmpdir(), "yuba-"));
afterAll(() => rmSync(root, { recursive: true }));

async function bothWays(body, env = {}) {
  const cwd = mkdtempSync(join(root, "case-"));
  const tofu = async (...args) =>
    (await promisify(execFile)(peer("tofu"), args, { cwd, env: { HOME: cwd, ...env } })).stdout;
  const { state } = await ciphers(body, { env });
  writeFileSync(join(cwd, "main.tf"), `${wrapped(body)}output "word" { value = "from tofu" }\n`);
  writeFileSync(join(cwd, "terraform.tfstate"), await state.encrypt(Buffer.from(STATE)));
  expect(JSON.parse(await tofu("output", "-json")).word.value).toBe("hunter2");
  await tofu("apply", "-auto-approve");
  const { text, stale } = await opened(state, readFileSync(join(cwd, "terraform.tfstate")));
  expect([JSON.parse(text).outputs.word.value, stale]).toEqual(["from tofu", false]);
}

test.each(CONFIGURATIONS)("with %s, each reads what the other wrote", (_, body) => bothWays(body));

describe("aws_kms, on moto", () => {
  let server, env;
  beforeAll(async () => {
    const offline = { AWS_EC2_METADATA_DISABLED: "true" };
    server = spawn(peer("moto_server"), ["-H", "127.0.0.1", "-p", "0"], {
      env: { HOME: root, ...offline },
      stdio: ["ignore", "ignore", "pipe"],
    });
    const url = await new Promise((resolve, reject) => {
      server.on("error", reject).on("exit", () => reject(new Error("moto did not start")));
      server.stderr.on("data", (chunk) => String(chunk).replace(/http:\/\/127\.0\.0\.1:\d+/, resolve));
    });
    env = { ...offline, AWS_ENDPOINT_URL: url, AWS_ACCESS_KEY_ID: "dummy-key", AWS_SECRET_ACCESS_KEY: "dummy-secret" };
  });
  afterAll(() => server.kill("SIGKILL"));

  const withKey = (id, ...more) => {
    const lines = [`kms_key_id = "${id}"`, 'key_spec = "AES_256"', 'region = "us-east-1"', ...more];
    const endpoints = block("endpoints", `sts = "${env.AWS_ENDPOINT_URL}"`);
    return (
      block('key_provider "aws_kms" "k"', ...lines, endpoints) + aes("a", "aws_kms.k") + target("state", "aes_gcm.a")
    );
  };

  async function newKey() {
    const headers = {
      "x-amz-target": "TrentService.CreateKey",
      authorization: "AWS4-HMAC-SHA256 Credential=dummy-key/20260101/us-east-1/kms/aws4_request",
    };
    const { KeyMetadata } = await (await fetch(env.AWS_ENDPOINT_URL, { method: "POST", headers, body: "{}" })).json();
    return KeyMetadata.KeyId;
  }

  test("each reads what the other wrote", async () => bothWays(withKey(await newKey()), env));

  test("the encryption_context that wrote a state is needed to read it", async () => {
    const id = await newKey();
    const cipherOf = async (team) =>
      (await ciphers(withKey(id, `encryption_context = { team = "${team}" }`), { env })).state;
    const stored = await (await cipherOf("a")).encrypt(Buffer.from(STATE));
    expect((await opened(await cipherOf("a"), stored)).text).toBe(STATE);
    await expect((await cipherOf("b")).decrypt(stored)).rejects.toThrow();
  });

  test("a key that does not exist is an error at once", async () => {
    expect((await load(withKey("alias/absent"), { env })).diagnostics[0].detail).toMatch(
      /^key_provider.aws_kms.k: .*alias\/absent/,
    );
  });
});

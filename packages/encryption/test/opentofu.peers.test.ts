import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { cloudServices } from "./services.js";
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

const using = (type, ...lines) =>
  block(`key_provider "${type}" "k"`, ...lines) + aes("a", `${type}.k`) + target("state", "aes_gcm.a");

describe("openbao, on Vault's transit engine", () => {
  let server, env;
  beforeAll(async () => {
    const probe = createServer().listen(0, "127.0.0.1");
    await once(probe, "listening");
    const address = `127.0.0.1:${probe.address().port}`;
    await once(probe.close(), "close");
    const args = [
      "server",
      "-dev",
      "-dev-no-store-token",
      "-dev-root-token-id=hunter2",
      `-dev-listen-address=${address}`,
    ];
    server = spawn(peer("vault"), args, { env: { HOME: root }, stdio: ["ignore", "pipe", "ignore"] });
    await new Promise((resolve, reject) => {
      server.on("error", reject).on("exit", () => reject(new Error("vault did not start")));
      server.stdout.on("data", (chunk) => String(chunk).includes("Root Token") && resolve());
    });
    env = { BAO_ADDR: `http://${address}`, BAO_TOKEN: "hunter2" };
    const post = (path, body) =>
      fetch(`${env.BAO_ADDR}/v1/${path}`, { method: "POST", headers: { "x-vault-token": "hunter2" }, body });
    await post("sys/mounts/transit", '{"type":"transit"}');
    await post("transit/keys/main", "{}");
  });
  afterAll(() => server.kill("SIGKILL"));

  test("each reads what the other wrote", () =>
    bothWays(using("openbao", 'key_name = "main"', "key_length = 16"), env));

  test.each([
    ['key_name = "absent"', "key not found"],
    ['key_name = "main"\ntoken = "hunter3"', "permission denied"],
    ['key_name = "main"\nassociated_data = "hunter3!"', "must be base64"],
    // Vault, unlike OpenBao, takes it only when decrypting.
    ['key_name = "main"\nassociated_data = "YQ=="', "cannot be read back"],
  ])("%s is an error at once", async (lines, words) => {
    const [{ detail }] = (await load(using("openbao", lines), { env })).diagnostics;
    expect(detail).toContain(words);
    expect(detail).not.toContain("hunter");
  });
});

describe("on stand-ins", () => {
  let services;
  beforeAll(async () => void (services = await cloudServices(root)));
  afterAll(() => services.stop());

  const google = (...more) =>
    using(
      "gcp_kms",
      'kms_encryption_key = "projects/p/locations/l/keyRings/r/cryptoKeys/k"',
      "key_length = 32",
      'access_token = "dummy-token"',
      ...more,
    );
  const azure = (...more) =>
    using(
      "azure_vault",
      'vault_uri = "https://team.vault.azure.test"',
      'vault_key_name = "main"',
      "key_length = 32",
      'client_id = "client"',
      'client_secret = "dummy"',
      "use_cli = false",
      ...more,
    );

  test.each([
    ["gcp_kms", google()],
    ["azure_vault", azure()],
    ["a symmetric azure_vault", azure("symmetric = true", "symmetric_key_size = 256")],
  ])("with %s, each reads what the other wrote", (_, body) =>
    // OpenTofu 1.11 takes these two from the environment alone.
    bothWays(body, { ...services.env, ARM_METADATA_HOST: "cloud.azure.test", ARM_TENANT_ID: "tenant" }),
  );

  test("the additional_authenticated_data that wrote a state is needed to read it", async () => {
    const cipherOf = async (data) =>
      (await ciphers(google(`additional_authenticated_data = "${data}"`), { env: services.env })).state;
    const stored = await (await cipherOf("YQ==")).encrypt(Buffer.from(STATE));
    expect((await opened(await cipherOf("YQ=="), stored)).text).toBe(STATE);
    await expect((await cipherOf("Yg==")).decrypt(stored)).rejects.toThrow("Decryption failed");
  });
});

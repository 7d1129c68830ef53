import { copyFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { blockType } from "@yuba/providers";
import { fromPlain, objectValue, unknownValue, valueFromJson, valueToJson } from "@yuba/values";
import { backendHash, backendType, readBackendRecord, writeBackendRecord } from "../src/index.js";
import { connectionConfig } from "../src/pg/connection.js";
import { Settings } from "../src/settings.js";
import { configOf, folder, open } from "./support.js";

const settings = (config, env = {}) =>
  new Settings(fromPlain(config), { directory: folder(), env: { HOME: folder(), ...env } });
const S3 = { bucket: "b", key: "k" };

test.each(["oss", "cos", "toString"])("the backend %s is refused by name", (name) => {
  expect(backendType(name)).toMatchObject({
    value: undefined,
    diagnostics: [{ detail: expect.stringContaining(`"${name}"`) }],
  });
});

test.each([
  ["local", { path: "" }, "error path"],
  [
    "http",
    { headers: { "Content-Type": "a", "a b": "c", ok: "two\nlines" } },
    "error headers,error headers,error headers",
  ],
  ["s3", { bucket: null, key: "/k" }, "error bucket,error key"],
  ["s3", { ...S3, endpoint: "a", endpoints: { s3: "b" } }, "warning endpoint,error endpoint"],
  [
    "s3",
    { ...S3, assume_role: { role_arn: "role", duration: "1m" } },
    "error assume_role.role_arn,error assume_role.duration",
  ],
  ["s3", { ...S3, kms_key_id: "k" }, "warning kms_key_id"],
  [
    "azurerm",
    { storage_account_name: "Big", container_name: "a--b", key: "k" },
    "error storage_account_name,error container_name",
  ],
  ["gcs", { bucket: "b", encryption_key: "a", kms_encryption_key: "b" }, "error kms_encryption_key"],
])("%s with %j gives: %s", (type, config, expected) => {
  const found = backendType(type).value.validate(configOf(type, config));
  expect(found.map(({ severity, path }) => `${severity} ${path.map(({ name }) => name).join(".")}`).join()).toBe(
    expected,
  );
});

test.each(["local", "http", "s3", "pg", "azurerm", "gcs"])("%s finds no fault in what is not known yet", (name) => {
  const { schema, validate } = backendType(name).value;
  expect(validate(unknownValue())).toEqual([]);
  expect(validate(objectValue(Array.from(schema.attributes, ([key, { type }]) => [key, unknownValue(type)])))).toEqual(
    [],
  );
});

test.each([
  ["http", {}, "TF_HTTP_ADDRESS"],
  ["http", { address: "ftp://me:hunter2@127.0.0.1" }, '"address" must be'],
  ["http", { address: "http://127.0.0.1", retry_max: -1 }, '"retry_max"'],
  ["http", { address: "http://127.0.0.1", client_private_key_pem: "hunter2" }, "client_certificate_pem"],
  ["pg", { conn_str: "postgres://me:hunter2%@127.0.0.1" }, '"conn_str" must be'],
  ["pg", { conn_str: "password=hunter2 sslmode=prefer" }, "sslmode"],
  [
    "azurerm",
    { storage_account_name: "abc", container_name: "abc", key: "k", customer_provided_key: "hunter2" },
    "32 bytes",
  ],
  ["gcs", { bucket: "b", credentials: "{hunter2" }, '"credentials"'],
  ["azurerm", { storage_account_name: "abc", container_name: "abc", key: "k", environment: "mars" }, '"environment"'],
  [
    "azurerm",
    { storage_account_name: "abc", container_name: "abc", key: "k", client_secret: "hunter2" },
    '"tenant_id"',
  ],
])("%s with %j does not open", async (type, config, message) => {
  const failure = await open(type, config).catch((cause) => cause);
  expect(failure.diagnostics[0].detail).toContain(message);
  expect(failure.message).not.toContain("hunter2");
});

test.each(["..", "a/b", ""])("%p cannot name a remote workspace", async (name) => {
  const backend = await open("gcs", { bucket: "b", access_token: "t", storage_custom_endpoint: "http://127.0.0.1" });
  expect(() => backend.store(name)).toThrow("Invalid workspace name");
});

test.each([
  [
    "postgres://me:p%40ss@[::1]:99/db?sslmode=disable",
    {},
    { user: "me", password: "p@ss", host: "::1", port: 99, database: "db", ssl: false },
  ],
  [
    "host = db user=me password='a \\'b'",
    {},
    { host: "db", password: "a 'b", database: "me", ssl: { rejectUnauthorized: false } },
  ],
  [
    "user=me statement_timeout=5000 app.team='a b' binary_parameters=yes fallback_application_name=f",
    {},
    { options: "-c statement_timeout=5000 -c app.team=a\\ b", application_name: "f" },
  ],
  ["postgresql:///db?host=/run/pg&search_path=a", {}, { host: "/run/pg", ssl: false, options: "-c search_path=a" }],
  [
    "user=me",
    { PGUSER: "you", PGHOST: "h", PGSSLMODE: "verify-full" },
    { user: "me", host: "h", ssl: { rejectUnauthorized: true } },
  ],
])("the connection string %s", (conn_str, env, expected) => {
  expect(connectionConfig(settings({ conn_str }, env))).toMatchObject(expected);
});

describe("the record of init", () => {
  const type = blockType(backendType("local").value.schema);

  test("OpenTofu's is read, and has the hash that we compute", () => {
    const directory = folder();
    copyFileSync(join(__dirname, "fixtures/record-3.json"), join(directory, "terraform.tfstate"));
    const { config, hash } = readBackendRecord(directory);
    expect(backendHash("local", valueFromJson(config, type))).toBe(hash);
  });

  test("an argument that OpenTofu 1.11 lacks is recorded and hashed only once it is set", () => {
    const [directory, schema] = [folder(), blockType(backendType("azurerm").value.schema)];
    const config = configOf("azurerm", {
      storage_account_name: "abc",
      container_name: "abc",
      key: "k",
      encryption_scope: "s",
    });
    writeBackendRecord(directory, { type: "azurerm", config: valueToJson(config, schema), hash: 0 });
    const names = [...readBackendRecord(directory).config.keys()];
    expect(["tenant_id", "encryption_scope", "customer_provided_key"].map((name) => names.includes(name))).toEqual([
      true,
      true,
      false,
    ]);
    const only = (names) => objectValue([...config.entries].filter(([name]) => names.includes(name)));
    expect(backendHash("azurerm", only(names))).toBe(backendHash("azurerm", config));
    expect(backendHash("azurerm", only(names.filter((name) => name !== "encryption_scope")))).not.toBe(
      backendHash("azurerm", config),
    );
  });

  test("ours is private, is read back, and can be cleared", () => {
    const directory = join(folder(), ".terraform");
    const record = { type: "local", config: valueToJson(configOf("local", { path: "a" }), type), hash: 2 ** 32 - 1 };
    expect(readBackendRecord(directory)).toBeUndefined();
    writeBackendRecord(directory, record);
    expect([readBackendRecord(directory), statSync(join(directory, "terraform.tfstate")).mode & 0o777]).toEqual([
      record,
      0o600,
    ]);
    writeBackendRecord(directory, undefined);
    expect(readBackendRecord(directory)).toBeUndefined();
  });

  test.each(['{"version": 3, "back', "[]", '{"version": 4}', '{"backend": 1}'])("%s is refused by name", (content) => {
    const directory = folder();
    writeFileSync(join(directory, "terraform.tfstate"), content);
    expect(() => readBackendRecord(directory)).toThrow(join(directory, "terraform.tfstate"));
  });
});

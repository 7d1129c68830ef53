import { coerceValue } from "@yuba/providers";
import { fromPlain } from "@yuba/values";
import { backendType } from "../src/index.js";

function identify(name, { workspace = "default", env = {}, directory = "/projects/a", ...config }) {
  const type = backendType(name).value;
  return type.identify(coerceValue(fromPlain(config), type.schema).value, workspace, { directory, env });
}

const S3 = { bucket: "b", key: "k" };
const AZURE = { storage_account_name: "account", container_name: "states", key: "k" };

test.each([
  ["local", {}, { directory: "/projects/b", path: "../a/./terraform.tfstate" }, { directory: "/projects/b" }],
  ["local", { workspace: "dev" }, { path: "terraform.tfstate.d/dev/terraform.tfstate" }, {}],
  [
    "s3",
    { ...S3, region: "us-east-1", use_lockfile: true },
    { ...S3, endpoint: "s3.us-east-1.amazonaws.com" },
    { ...S3, key: "l" },
  ],
  ["s3", { ...S3, workspace: "dev" }, { ...S3, key: "env:/dev/k" }, S3],
  [
    "s3",
    { ...S3, endpoints: { s3: "http://localhost:9000/" } },
    { ...S3, env: { AWS_ENDPOINT_URL: "http://127.0.0.1:9000" } },
    S3,
  ],
  ["gcs", { bucket: "b", prefix: "p" }, { bucket: "b", prefix: "/p/" }, { bucket: "b", prefix: "p", workspace: "dev" }],
  ["azurerm", { ...AZURE, workspace: "dev" }, { ...AZURE, key: "kenv:dev", use_azuread_auth: true }, AZURE],
  [
    "pg",
    { conn_str: "postgres://me:pw@DB/x" },
    { env: { PG_CONN_STR: "host=db port=5432 dbname=x user=you" } },
    { conn_str: "postgres://db/x", schema_name: "s" },
  ],
  [
    "http",
    { address: "https://me:pw@Host:443/s?a=1&b=2" },
    { env: { TF_HTTP_ADDRESS: "https://host/s?b=2&a=1" } },
    { address: "https://host/s?a=2&b=2" },
  ],
])("%s: %j is the store of %j, and not of %j", async (name, one, same, other) => {
  expect(await identify(name, same)).toBe(await identify(name, one));
  expect(await identify(name, other)).not.toBe(await identify(name, one));
});

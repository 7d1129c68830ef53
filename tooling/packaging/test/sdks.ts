import { execFile } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { scratch } from "./tools.js";

const backend = (type, body) => `terraform {\n backend "${type}" {\n${body.join("\n")}\n}\n}`;
const azure = (login) =>
  backend("azurerm", [
    'storage_account_name = "abc"',
    'container_name = "abc"',
    'key = "k"',
    "timeout_seconds = 2",
    ...login,
  ]);
const serviceAccount = JSON.stringify({
  type: "service_account",
  client_email: "me@p.test",
  universe_domain: "cloud.test",
  private_key: generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "pem", type: "pkcs8" }),
});

/** For each thing that needs a vendor's SDK: one of its packages, a configuration, and how its first request starts. */
export const SDK_USERS = [
  [
    "s3",
    "@aws-sdk/client-s3",
    backend("s3", ['bucket = "b"', 'key = "k"', 'region = "eu-west-1"']),
    /^GET \/b\/.*AWS4-HMAC/s,
  ],
  ["pg", "pg", backend("pg", []), /user\0me/],
  [
    "gcs",
    "google-auth-library",
    backend("gcs", ['bucket = "b"', 'universe_domain = "cloud.test"']),
    /^GET \/storage.*Bearer ey/s,
  ],
  ["azurerm", "@azure/storage-blob", azure(['access_key = "AAAA"']), /^CONNECT abc\.blob\./],
  [
    "Azure's sign-in",
    "@azure/identity",
    azure(["use_azuread_auth = true", 'client_secret = "s"', 'client_id = "c"', 'tenant_id = "t"']),
    /^CONNECT login\./,
  ],
  [
    "aws_kms",
    "@aws-sdk/client-kms",
    `terraform {
      encryption {
        key_provider "aws_kms" "k" {
          kms_key_id = "k"
          key_spec = "AES_256"
          region = "eu-west-1"
        }
        method "aes_gcm" "m" { keys = key_provider.aws_kms.k }
        state { method = method.aes_gcm.m }
      }
    }`,
    /GenerateDataKey/,
  ],
  [
    "an S3 module",
    "@aws-sdk/client-s3",
    'module "m" { source = "s3::https://s3.amazonaws.com/b/m.zip" }',
    /^GET \/b\/m\.zip/,
  ],
];

/** Runs a program on a configuration, with every service and proxy at a loopback server that refuses all. */
export async function firstRequest(configuration, program, ...args) {
  const [cwd, requests] = [scratch(), []];
  const server = createServer((socket) =>
    socket
      .on("error", () => {})
      .once("data", (data) => {
        requests.push(String(data));
        socket.end("HTTP/1.1 403 Forbidden\r\ncontent-length: 0\r\n\r\n");
      }),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${server.address().port}`;
  const env = {
    PATH: process.env.PATH,
    HOME: cwd,
    HTTPS_PROXY: host,
    AWS_ENDPOINT_URL: `http://${host}`,
    AWS_ACCESS_KEY_ID: "dummy",
    AWS_SECRET_ACCESS_KEY: "dummy",
    AWS_EC2_METADATA_DISABLED: "true",
    PG_CONN_STR: `postgres://me@${host}/db?sslmode=disable`,
    GOOGLE_CREDENTIALS: serviceAccount,
    GOOGLE_STORAGE_CUSTOM_ENDPOINT: `http://${host}`,
    METADATA_SERVER_DETECTION: "none",
  };
  writeFileSync(join(cwd, "main.tf"), configuration);
  const output = await new Promise((resolve) =>
    execFile(program, args, { cwd, env }, (_, out, err) => resolve(out + err)),
  );
  server.close();
  return { request: requests[0], output };
}

// Stand-ins for Cloud KMS, Key Vault and Azure's login, behind a proxy that leads every host to them.
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createSecureServer } from "node:http2";
import { connect } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";

const kept = new Map();
function wrap(plain, bond) {
  const handle = randomBytes(32);
  kept.set(`${handle.toString("hex")} ${bond}`, plain);
  return handle;
}
const unwrap = (handle, bond) => kept.get(`${handle.toString("hex")} ${bond}`);

/** OpenTofu speaks gRPC. Each field of these messages is bytes, and shorter than 128. */
function kmsByGrpc(path, frame) {
  const fields = [];
  for (let at = 5; at < frame.length; at += 2 + frame[at + 1])
    fields[frame[at] >> 3] = frame.subarray(at + 2, at + 2 + frame[at + 1]);
  const bond = `${fields[1]} ${fields[3] ?? ""}`;
  const [number, value] = path.endsWith("Encrypt") ? [2, wrap(fields[2], bond)] : [1, unwrap(fields[2], bond)];
  return Buffer.from([0, 0, 0, 0, value.length + 2, (number << 3) | 2, value.length, ...value]);
}

function kms(path, { plaintext, ciphertext, additionalAuthenticatedData = "" }) {
  const bond = `${path.slice("/v1/".length).split(":")[0]} ${Buffer.from(additionalAuthenticatedData, "base64")}`;
  if (plaintext) return { ciphertext: wrap(Buffer.from(plaintext, "base64"), bond).toString("base64") };
  const plain = unwrap(Buffer.from(ciphertext, "base64"), bond);
  return plain && { plaintext: plain.toString("base64") };
}

function vault(path, { alg, value, iv, tag }) {
  const [kid, given] = ["https://team.vault.azure.test/keys/main/v1", Buffer.from(value, "base64url")];
  if (path.endsWith("/encrypt")) {
    const extra = alg.endsWith("GCM") ? { iv: "-_-_", tag: "_-_-" } : {};
    return { kid, ...extra, value: wrap(given, [alg, extra.iv, extra.tag]).toString("base64url") };
  }
  const plain = path.endsWith("/v1/decrypt") && unwrap(given, [alg, iv, tag]);
  return plain && { kid, value: plain.toString("base64url") };
}

const LOGIN = "https://login.azure.test/tenant";
/** One document that answers each of the questions asked while signing in. */
const AZURE = {
  suffixes: { storage: "azure.test" },
  resourceManager: "https://manage.azure.test",
  authentication: { loginEndpoint: "https://login.azure.test", audiences: ["https://manage.azure.test"] },
  tenant_discovery_endpoint: `${LOGIN}/v2.0/.well-known/openid-configuration`,
  issuer: `${LOGIN}/v2.0`,
  token_endpoint: `${LOGIN}/token`,
  authorization_endpoint: `${LOGIN}/authorize`,
  jwks_uri: `${LOGIN}/keys`,
  access_token: "dummy-token",
  token_type: "Bearer",
  expires_in: 3600,
};

async function handle(request, response) {
  const [path, body] = [request.url.split("?")[0], await buffer(request)];
  const send = (status, json, headers?) =>
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(json));
  if (!/crypt$/.test(path)) return send(200, AZURE);
  if (request.headers.authorization !== "Bearer dummy-token")
    return send(
      401,
      {},
      { "www-authenticate": `Bearer authorization="${LOGIN}", resource="https://vault.azure.test"` },
    );
  if (path.startsWith("/google.")) {
    response.addTrailers({ "grpc-status": "0" });
    return response.writeHead(200, { "content-type": "application/grpc" }).end(kmsByGrpc(path, body));
  }
  const answer = (path.startsWith("/v1/") ? kms : vault)(path, JSON.parse(body));
  return answer ? send(200, answer) : send(400, { error: { message: "Decryption failed" } });
}

/** Gives the environment that leads to them, and the way to stop them. */
export async function cloudServices(folder) {
  const [cert, key] = [join(folder, "cert.pem"), join(folder, "key.pem")];
  const names = "DNS:cloudkms.googleapis.com,DNS:login.microsoftonline.com,DNS:*.azure.test,DNS:*.vault.azure.test";
  const args = `req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=${names}`.split(" ");
  execFileSync("openssl", [...args, "-out", cert, "-keyout", key], { stdio: "pipe" });
  const server = createSecureServer({ cert: readFileSync(cert), key: readFileSync(key), allowHTTP1: true }, handle);
  const proxy = createServer((_, response) => response.writeHead(404).end()).on("connect", (_, near) => {
    const far = connect(server.address().port, "127.0.0.1", () => near.write("HTTP/1.1 200 OK\r\n\r\n"));
    near
      .on("error", () => far.destroy())
      .pipe(far.on("error", () => near.destroy()))
      .pipe(near);
  });
  for (const one of [server, proxy]) await once(one.listen(0, "127.0.0.1"), "listening");
  const address = `127.0.0.1:${proxy.address().port}`;
  return {
    env: { HTTPS_PROXY: `http://${address}`, SSL_CERT_FILE: cert, GCE_METADATA_HOST: address },
    stop: () => [server, proxy].forEach((one) => one.close()),
  };
}

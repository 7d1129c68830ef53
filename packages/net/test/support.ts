import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { md, pki } from "node-forge";
import { HttpClient } from "../src/index.js";

const cleanups = [];
afterAll(() => Promise.all(cleanups.map((cleanup) => cleanup())));

export function folder() {
  const path = mkdtempSync(join(tmpdir(), "yuba-net-"));
  cleanups.push(() => rmSync(path, { recursive: true }));
  return path;
}

export function clientWith(options = {}) {
  const client = new HttpClient({ env: {}, directory: folder(), ...options });
  cleanups.push(() => client.close());
  return client;
}

export async function listen(server) {
  server.on("connection", (socket) => cleanups.push(() => socket.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  cleanups.push(() => server.close());
  return server.address().port;
}

export async function serve(handle, tls?) {
  const requests = [];
  const server = tls ? createSecureServer(tls) : createServer();
  server.on("request", (request, response) => handle(response, request, requests.push(request)));
  const port = await listen(server);
  return { server, requests, port, url: new URL(`http${tls ? "s" : ""}://127.0.0.1:${port}/`) };
}

/** For loopback and site.test. It can issue others. */
export function certificate(name, issuer?) {
  const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "pem", type: "pkcs1" });
  const [made, own] = [pki.createCertificate(), pki.privateKeyFromPem(key)];
  made.publicKey = pki.setRsaPublicKey(own.n, own.e);
  made.serialNumber = "01";
  made.validity = { notBefore: new Date(Date.now() - 3_600_000), notAfter: new Date(Date.now() + 3_600_000) };
  made.setSubject([{ name: "commonName", value: name }]);
  made.setIssuer([{ name: "commonName", value: issuer?.name ?? name }]);
  const altNames = [
    { type: 7, ip: "127.0.0.1" },
    { type: 2, value: "site.test" },
  ];
  made.setExtensions([
    { name: "basicConstraints", cA: true },
    { name: "subjectAltName", altNames },
  ]);
  made.sign(issuer ? pki.privateKeyFromPem(issuer.key) : own, md.sha256.create());
  return { name, key, cert: pki.certificateToPem(made) };
}

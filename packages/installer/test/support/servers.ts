import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { createServer as createSecureServer } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import * as openpgp from "openpgp";
import { generate } from "selfsigned";
import { ZipFile } from "yazl";
import { folder } from "./folders.js";

const altNames = [
  { type: 7, ip: "127.0.0.1" },
  { type: 2, value: "registry.example.test" },
];
export const identity = generate([{ name: "commonName", value: "test" }], {
  keySize: 2048,
  algorithm: "sha256",
  extensions: [
    { name: "basicConstraints", cA: true },
    { name: "subjectAltName", altNames },
  ],
});

/** The environment in which the servers here are trusted. */
export const trust = { SSL_CERT_FILE: join(folder({ "ca.pem": identity.cert }), "ca.pem") };

const open: Server[] = [];
afterAll(() => open.forEach((server) => server.close().closeAllConnections()));

type Route = Buffer | string | object | ((response: ServerResponse, request: IncomingMessage) => unknown);

export async function serve({ secure = true } = {}) {
  const routes = new Map<string, Route>();
  const requests: { path: string; url: string; authorization?: string }[] = [];
  const server = secure ? createSecureServer({ key: identity.private, cert: identity.cert }) : createServer();
  server.on("request", (request: IncomingMessage, response: ServerResponse) => {
    const path = request.url!.split("?")[0];
    requests.push({ path, url: request.url!, authorization: request.headers.authorization });
    const route = routes.get(path);
    if (typeof route === "function") route(response, request);
    else if (route === undefined) response.writeHead(404).end();
    else if (Buffer.isBuffer(route) || typeof route === "string") response.end(route);
    else response.setHeader("content-type", "application/json").end(JSON.stringify(route));
  });
  open.push(server);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    server,
    routes,
    requests,
    port,
    host: `127.0.0.1:${port}`,
    url: `http${secure ? "s" : ""}://127.0.0.1:${port}`,
  };
}

export function zip(files: Record<string, string | Buffer>, mode = 0o100755) {
  const archive = new ZipFile();
  for (const [name, content] of Object.entries(files)) {
    if (name.endsWith("/")) archive.addEmptyDirectory(name);
    else archive.addBuffer(Buffer.from(content), name, { mode, compress: content.length < 2 ** 20 });
  }
  archive.end();
  return buffer(archive.outputStream);
}

export const sha256 = (content: Buffer) => createHash("sha256").update(content).digest("hex");

export const signingKey = (options = {}) =>
  openpgp.generateKey({
    type: "ecc",
    curve: "ed25519Legacy",
    userIDs: [{ name: "Test" }],
    format: "object",
    ...options,
  });

export const PLATFORMS = ["darwin_amd64", "darwin_arm64", "linux_amd64", "linux_arm64", "windows_amd64"];

/** A registry of providers and modules, all in the namespace `acme`. */
export async function registry(keyOptions = {}) {
  const site = await serve();
  const { routes } = site;
  const key = await signingKey(keyOptions);
  const versions: Record<string, { version: string }[]> = {};
  const listed = (name: string, version: string) => (versions[name] = [...(versions[name] ?? []), { version }]);
  routes.set("/.well-known/terraform.json", { "providers.v1": "/v1/providers/", "modules.v1": "/v1/modules/" });

  async function publish(
    type: string,
    version: string,
    { program = undefined as Buffer | undefined, signer = key, on = PLATFORMS, entries = {} } = {},
  ) {
    const [api, files] = [`/v1/providers/acme/${type}`, `/files/${type}/${version}`];
    routes.set(`${api}/versions`, { versions: listed(type, version) });
    let sums = "";
    for (const platform of on) {
      const filename = `terraform-provider-${type}_${version}_${platform}.zip`;
      const content = program ?? `${type} ${version} ${platform}`;
      const archive = await zip({
        [`terraform-provider-${type}_v${version}`]: content,
        ...entries,
        "docs/LICENSE": platform,
      });
      const [os, arch] = platform.split("_");
      sums += `${sha256(archive)}  ${filename}\n`;
      routes.set(`${files}/${platform}.zip`, archive);
      routes.set(`${api}/${version}/download/${os}/${arch}`, {
        ...{ protocols: ["5.0"], os, arch, filename, shasum: sha256(archive) },
        download_url: `${files}/${platform}.zip`,
        shasums_url: `${files}/SHA256SUMS`,
        shasums_signature_url: `${files}/SHA256SUMS.sig`,
        signing_keys: { gpg_public_keys: [{ ascii_armor: key.publicKey.armor() }] },
      });
    }
    const message = await openpgp.createMessage({ binary: Buffer.from(sums) });
    const date = signer.privateKey.getCreationTime();
    const signature = await openpgp.sign({
      message,
      signingKeys: signer.privateKey,
      detached: true,
      format: "binary",
      date,
    });
    routes.set(`${files}/SHA256SUMS`, sums).set(`${files}/SHA256SUMS.sig`, Buffer.from(signature));
  }

  async function publishModule(name: string, version: string, files: Record<string, string>, suffix = "") {
    const [api, archive] = [`/v1/modules/acme/${name}/any`, `/modules/${name}-${version}.zip`];
    routes.set(`${api}/versions`, { modules: [{ versions: listed(name, version) }] });
    routes.set(`${api}/${version}/download`, (response) =>
      response.writeHead(204, { "x-terraform-get": site.url + archive + suffix }).end(),
    );
    routes.set(archive, await zip(files));
  }

  return { ...site, key, publish, publishModule };
}

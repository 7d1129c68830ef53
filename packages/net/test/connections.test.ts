import { mkdirSync, writeFileSync } from "node:fs";
import { connect, createServer, Socket } from "node:net";
import { join } from "node:path";
import { proxyFor } from "../src/proxy.js";
import { certificate, clientWith, folder, listen, serve } from "./support.js";

const root = certificate("root");
const intermediate = certificate("intermediate", root);
const leaf = certificate("leaf", intermediate);
const site = () => serve((response) => response.end("hello"), { key: leaf.key, cert: leaf.cert + intermediate.cert });
const SITE = new URL("https://site.test/");

test.each([
  ["a.example.test", "example.test", false],
  ["example.test", ".example.test", true],
  ["a.example.test", "*.EXAMPLE.test", false],
  ["badexample.test", "example.test", true],
  ["example.test", "x, example.test:8443", true],
  ["example.test", "x example.test:443", false],
  ["192.0.2.7", "192.0.2.0/24", false],
  ["192.0.2.7", "192.0.2.0/99", true],
  ["192.0.3.7", "192.0.2.0/24", true],
  ["2001:db8::1", "2001:db8:0::1", false],
  ["2001:db8::1", "[2001:db8::1]:443", false],
  ["example.test", "*", false],
  ["localhost", "", false],
  ["127.1.2.3", "", false],
])("whether %s with NO_PROXY=%s is proxied: %s", (host, NO_PROXY, proxied) => {
  expect(proxyFor({ secure: true, host, port: 443 }, { https_proxy: "proxy.test:1", NO_PROXY }) !== undefined).toBe(
    proxied,
  );
});

test.each([
  ["SSL_CERT_FILE", { env: { SSL_CERT_FILE: "root.pem" } }],
  ["an intermediate as the root", { env: { SSL_CERT_FILE: "intermediate.pem" } }],
  ["SSL_CERT_DIR", { env: { SSL_CERT_FILE: "absent.pem", SSL_CERT_DIR: "absent:authorities" } }],
  ["NODE_EXTRA_CA_CERTS", { env: { NODE_EXTRA_CA_CERTS: "root.pem" } }],
  ["the caller's own authority", { tls: { ca: root.cert } }],
  ["the caller's leave", { tls: { insecure: true } }],
])("a server is trusted through %s, and not without", async (_, options) => {
  const [{ url }, directory] = [await site(), folder()];
  mkdirSync(join(directory, "authorities/inner"), { recursive: true });
  const files = {
    "root.pem": root.cert,
    "intermediate.pem": intermediate.cert,
    "authorities/a": root.cert,
    "authorities/b": "notes",
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(directory, name), text);
  expect((await clientWith({ directory, ...options }).fetch({ url })).status).toBe(200);
  await expect(clientWith().fetch({ url, retries: { max: 3 } })).rejects.toThrow(/certificate$/);
});

function splice(near, port, greeting) {
  const far = connect(port, "127.0.0.1", () => near.write(greeting));
  near
    .on("error", () => far.destroy())
    .pipe(far.on("error", () => near.destroy()))
    .pipe(near);
}

test.each(["http", "https"])("an %s proxy is signed in to, and one tunnel serves two requests", async (scheme) => {
  const [{ port }, tunnels] = [await site(), []];
  const proxy = await serve(() => {}, scheme === "https" ? root : undefined);
  proxy.server.on("connect", ({ url, headers }, near) => {
    tunnels.push([url, headers["proxy-authorization"]]);
    splice(near, port, "HTTP/1.1 200 OK\r\n\r\n");
  });
  const client = clientWith({
    env: { HTTPS_PROXY: `${scheme}://me:p%40ss@${proxy.url.host}` },
    tls: { ca: root.cert },
  });
  for (const url of [SITE, SITE]) expect(String((await client.fetch({ url })).body)).toBe("hello");
  expect(tunnels).toEqual([["site.test:443", `Basic ${btoa("me:p@ss")}`]]);
});

test("a SOCKS proxy is given the host's name", async () => {
  const [{ port }, asked] = [await site(), []];
  const proxy = createServer((near) =>
    near.once("data", () => {
      near.write(Buffer.from([5, 0]));
      near.once("data", (request) => {
        asked.push(String(request.subarray(5, -2)));
        splice(near, port, Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
      });
    }),
  );
  const client = clientWith({
    env: { https_proxy: `socks5://127.0.0.1:${await listen(proxy)}` },
    tls: { ca: root.cert },
  });
  expect([String((await client.fetch({ url: SITE })).body), asked]).toEqual(["hello", ["site.test"]]);
});

test("a proxy that never answers is given up, and one of an unknown kind is named without its password", async () => {
  const silent = { HTTPS_PROXY: `127.0.0.1:${await listen(createServer())}` };
  await expect(clientWith({ env: silent }).fetch({ url: SITE, silenceMs: 50 })).rejects.toThrow("no answer");
  await expect(clientWith({ env: { HTTPS_PROXY: "ftp://me:secret@127.0.0.1" } }).fetch({ url: SITE })).rejects.toThrow(
    /^HTTPS_PROXY must be an http:\/\/, https:\/\/ or socks5:\/\/ address$/,
  );
});

test("each of a host's addresses gets seconds to accept a connection", async () => {
  const [{ url }, connecting] = [await site(), jest.spyOn(Socket.prototype, "connect")];
  await clientWith({ tls: { ca: root.cert } }).fetch({ url });
  expect(connecting.mock.calls[0][0].autoSelectFamilyAttemptTimeout).toBeGreaterThan(3000);
  connecting.mockRestore();
});

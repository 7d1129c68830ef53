import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { coerceValue } from "@yuba/providers";
import { fromPlain } from "@yuba/values";
import { backendType } from "../src/index.js";

// The SDKs read these from the process, whatever they are handed.
Object.assign(process.env, { AWS_EC2_METADATA_DISABLED: "true", METADATA_SERVER_DETECTION: "none" });

const cleanups = [];
export const onEnd = (cleanup) => void cleanups.push(cleanup);
afterAll(async () => {
  for (const cleanup of cleanups.reverse()) await cleanup();
});

export function folder() {
  const path = mkdtempSync(join(tmpdir(), "yuba-"));
  onEnd(() => rmSync(path, { recursive: true, force: true }));
  return path;
}

export function configOf(type, plain) {
  const { value, diagnostics } = coerceValue(fromPlain(plain), backendType(type).value.schema);
  expect(diagnostics).toEqual([]);
  return value;
}

const discover = async (host) => ({ offered: { "tfe.v2": "/api/v2/" }, base: new URL(`https://${host}`) });

export async function open(type, plain, env = {}, context = {}) {
  const directory = context.directory ?? folder();
  const all = { HOME: directory, AWS_EC2_METADATA_DISABLED: "true", ...env };
  const backend = await backendType(type).value.open(configOf(type, plain), {
    directory,
    env: all,
    discover,
    ...context,
  });
  onEnd(() => backend.close?.());
  return backend;
}

/** `handle` gives a status, a text or JSON body, and headers; or nothing, to hang up. */
export async function serve(handle, tls?) {
  const requests = [];
  const listener = async (incoming, response) => {
    const { method, headers } = incoming;
    const request = { method, headers, url: new URL(incoming.url, "http://127.0.0.1"), body: await buffer(incoming) };
    requests.push(request);
    const [status, body = "", extra = {}] = (await handle(request)) ?? [];
    if (!status) return incoming.socket.destroy();
    response.writeHead(status, { "content-type": "application/json", ...extra });
    response.end(typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body));
  };
  const server = tls ? createSecureServer(tls, listener) : createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onEnd(() => server.close().closeAllConnections());
  const { port } = server.address();
  return { url: `http${tls ? "s" : ""}://127.0.0.1:${port}`, port, requests, server };
}

export function lockInfo(extra = {}) {
  const Created = "2026-01-02T03:04:05.120Z";
  return {
    ID: crypto.randomUUID(),
    Operation: "test",
    Info: "",
    Who: "a<b>@here",
    Version: "1.11.5",
    Created,
    Path: "",
    ...extra,
  };
}

export const bytes = (text) => Buffer.from(text);
export const text = async (store) => Buffer.from((await store.read()) ?? "nothing").toString();
export const unique = () => `t${crypto.randomUUID().slice(0, 8)}`;

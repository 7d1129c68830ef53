import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { explainMissingSdk } from "../src/index.js";
import { clientWith, serve } from "./support.js";

const retries = { max: 2, minWaitMs: 0 };

test.each([
  [[503, 429, 200], 200],
  [[500, 502, 504, 200], 504],
  [[501, 200], 501],
  [[404, 200], 404],
])("the statuses %j end in %d", async (statuses, last) => {
  const { url } = await serve((response, _, count) => response.writeHead(statuses[count - 1]).end());
  expect((await clientWith().fetch({ url, retries })).status).toBe(last);
});

test("Retry-After is obeyed in place of the usual wait", async () => {
  const { url } = await serve((response, _, count) =>
    response.writeHead(count > 1 ? 200 : 429, { "retry-after": "1" }).end(),
  );
  const forEver = { max: 1, minWaitMs: 3_600_000, maxWaitMs: 3_600_000 };
  expect((await clientWith().fetch({ url, retries: forEver })).status).toBe(200);
});

test.each([
  ["read: connection reset by peer, after 3 tries", (response) => response.socket.resetAndDestroy()],
  [
    "aborted, after 3 tries",
    (response) => response.writeHead(200, { "content-length": 9 }).write("a", () => response.destroy()),
  ],
  ["no answer for 0.3 s (context deadline exceeded), after 3 tries", (response) => response.write("a")],
  [
    "unexpected end of file",
    (response) => response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync("abc").subarray(0, 12)),
  ],
  [
    "more than 100 bytes",
    (response) => response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync("a".repeat(101))),
  ],
  ["more than 10 times", (response) => response.writeHead(302, { location: "/" }).end()],
  ["not an http or https URL", (response) => response.writeHead(302, { location: "file:///a" }).end()],
])("a request fails with %j", async (message, handle) => {
  const { url } = await serve(handle);
  await expect(clientWith().fetch({ url, retries, silenceMs: 300, largestBody: 100 })).rejects.toThrow(message);
});

test("a large body goes whole, and a gzip reply is decoded", async () => {
  const { url } = await serve(async (response, request) =>
    response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(await buffer(request))),
  );
  const body = Buffer.alloc(2 ** 20 + 1, "abc");
  expect((await clientWith().fetch({ url, method: "POST", body })).body.equals(body)).toBe(true);
});

test("a login and a request's headers stay with the first server", async () => {
  const other = await serve((response) => response.end());
  const first = await serve((response) => response.writeHead(307, { location: other.url.href }).end());
  const url = new URL(`http://me:p%40ss@${first.url.host}/`);
  await clientWith({ headers: { "user-agent": "test" } }).fetch({ url, headers: { "x-token": "t" } });
  const seen = ({ requests: [{ headers }] }) => [headers.authorization, headers["x-token"], headers["user-agent"]];
  expect([seen(first), seen(other)]).toEqual([
    [`Basic ${btoa("me:p@ss")}`, "t", "test"],
    [undefined, undefined, "test"],
  ]);
});

test("a signal ends a request, which is not tried again", async () => {
  const controller = new AbortController();
  const { url, requests } = await serve(() => controller.abort());
  await expect(clientWith().fetch({ url, retries, signal: controller.signal })).rejects.toMatchObject({
    name: "AbortError",
  });
  expect(requests).toHaveLength(1);
});

test("only the absence of a listed package is explained", () => {
  const absent = (name) => ({ code: "MODULE_NOT_FOUND", message: `Cannot find module '${name}'` });
  expect(() => explainMissingSdk(absent("@a/b/c"), "It", ["@a/b@1", "d@2"])).toThrow("npm install @a/b@1 d@2");
  expect(() => explainMissingSdk(absent("@a/bc"), "It", ["@a/b@1"])).not.toThrow();
});

test("an empty reply may claim gzip encoding", async () => {
  const { url } = await serve((response) => response.writeHead(204, { "content-encoding": "gzip" }).end());
  expect((await clientWith().fetch({ url })).body).toHaveLength(0);
});

import { request } from "node:http";
import { servePage } from "../src/index.js";

let served;
beforeEach(async () => (served = await servePage("<p>the plan é</p>")));
afterEach(() => served.close());

function ask(options = {}): Promise<{ status; headers; body }> {
  return new Promise((resolve, reject) => {
    const sent = request(served.url, options, async (response) => {
      const body = Buffer.concat(await response.toArray()).toString();
      resolve({ status: response.statusCode, headers: response.headers, body });
    });
    sent.on("error", reject).end();
  });
}

test("the page is served on loopback, uncached, under a policy that loads nothing", async () => {
  expect(served.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[\w-]{32}$/);
  const { status, headers, body } = await ask();
  expect([status, body]).toEqual([200, "<p>the plan é</p>"]);
  expect(headers).toMatchObject({ "cache-control": "no-store", "referrer-policy": "no-referrer" });
  expect(headers["content-security-policy"]).toMatch(
    /^default-src 'none'; script-src 'sha256-.*frame-ancestors 'none'$/,
  );
  expect(headers["content-security-policy"]).not.toContain("unsafe");
});

test.each([
  [{ path: "/" }, 404],
  [{ path: `/${"a".repeat(32)}` }, 404],
  [{ headers: { host: "example.test" } }, 403],
  [{ headers: { host: "127.0.0.1.example.test" } }, 403],
  [{ method: "POST" }, 405],
  [{ headers: { host: "localhost:8080" } }, 200],
])("%j is answered with %d", async (options, expected) => {
  const { status, body } = await ask(options);
  expect([status, body.includes("the plan")]).toEqual([expected, expected === 200]);
});

test("each server has its own token", async () => {
  const other = await servePage("");
  await other.close();
  expect((await ask({ path: new URL(other.url).pathname })).status).toBe(404);
});

test("a port that cannot be had is a diagnostic", async () => {
  const detailFor = (port) => servePage("", { port }).catch(({ diagnostics }) => diagnostics[0].detail);
  expect(await detailFor(Number(new URL(served.url).port))).toContain("another program has it");
  expect(await detailFor(70_000)).toContain("up to 65535");
});

test("closing does not wait for a browser to hang up", async () => {
  await ask({ headers: { connection: "keep-alive" } });
  await served.close();
  await expect(ask({ agent: false })).rejects.toMatchObject({ code: "ECONNREFUSED" });
});

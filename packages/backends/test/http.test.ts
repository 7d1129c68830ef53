import { createHash } from "node:crypto";
import { httpStates } from "./loopback.js";
import { bytes, lockInfo, open, serve, text } from "./support.js";

async function storeOn(handle, config = {}, context = {}) {
  const { url, requests } = await serve(handle);
  const env = {
    TF_HTTP_ADDRESS: url,
    TF_HTTP_LOCK_ADDRESS: url,
    TF_HTTP_UNLOCK_ADDRESS: url,
    TF_HTTP_RETRY_WAIT_MIN: "0",
  };
  return { store: (await open("http", config, env, context)).store("default"), requests };
}

test("a write carries the lock's id, a digest, the login and the headers", async () => {
  const { store, requests } = await storeOn(() => [200], {
    username: "me",
    password: "pw",
    update_method: "PUT",
    headers: { "X-Team": "a" },
  });
  const id = await store.lock(lockInfo());
  await store.write(bytes("{}"));
  expect([requests[1].method, requests[1].url.searchParams.get("ID")]).toEqual(["PUT", id]);
  expect(requests[1].headers).toMatchObject({
    authorization: `Basic ${btoa("me:pw")}`,
    "x-team": "a",
    "content-md5": createHash("md5").update("{}").digest("base64"),
  });
});

test.each([
  ["two server errors", [[500], [503]], undefined, 3],
  ["two broken connections", [undefined, undefined], undefined, 3],
  ["three server errors", [[500], [429], [502]], "status 502", 3],
  ["three broken connections", [undefined, undefined, undefined], "after 3 tries", 3],
  ["a refusal", [[403]], '"password"', 1],
  ["a redirect that would make it a GET", [[302, "", { location: "/login" }]], "status 302", 1],
  ["a redirect that keeps the method", [[307, "", { location: "/moved" }]], undefined, 2],
])("a write that meets %s", async (_, answers, failure, count) => {
  const { store, requests } = await storeOn(() => (answers.length > 0 ? answers.shift() : [200]));
  if (failure) await expect(store.write(bytes("{}"))).rejects.toThrow(failure);
  else await store.write(bytes("{}"));
  expect(requests.map(({ body }) => String(body))).toEqual(Array(count).fill("{}"));
});

test("a lock whose confirmation was lost is still ours", async () => {
  const [states, info] = [httpStates(), lockInfo()];
  let calls = 0;
  const { store } = await storeOn((request) => [states(request)].find(() => ++calls > 1));
  expect([await store.lock(info), calls]).toEqual([info.ID, 2]);
});

test("credentials do not follow a redirect to another server", async () => {
  const other = await serve(() => [200, "{}"]);
  const { store } = await storeOn(() => [302, "", { location: other.url }], {
    username: "me",
    headers: { "X-Token": "t" },
  });
  expect(await text(store)).toBe("{}");
  expect(Object.keys(other.requests[0].headers).sort()).toEqual([
    "accept-encoding",
    "connection",
    "host",
    "user-agent",
  ]);
});

test("a store's id tells queries apart and shows no secret", async () => {
  const ids = [];
  for (const query of ["token=hunter2", "token=hunter3"]) {
    ids.push((await open("http", { address: `http://me:hunter2@127.0.0.1/s?${query}` })).store("default").id);
  }
  expect(ids[0]).not.toBe(ids[1]);
  expect(ids.join()).not.toMatch(/hunter/);
});

test("requests go through the proxy that the environment names, and are traced", async () => {
  const [proxy, names] = [await serve(() => [200, "{}"]), []];
  const onRequest = (name, run) => (names.push(name), run());
  const backend = await open("http", { address: "http://states.test/a" }, { HTTP_PROXY: proxy.url }, { onRequest });
  expect([await text(backend.store("default")), proxy.requests[0].url.href, names]).toEqual([
    "{}",
    "http://states.test/a",
    ["http.read"],
  ]);
});

test("without a lock_address a run goes ahead, and there is no lock to break", async () => {
  const { url: address, requests } = await serve(() => [200]);
  const store = (await open("http", { address })).store("default");
  await store.unlock(await store.lock(lockInfo()));
  await expect(store.unlock("other")).rejects.toThrow('"lock_address" is not set');
  expect(requests).toEqual([]);
});

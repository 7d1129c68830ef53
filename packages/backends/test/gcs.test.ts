import { generateKeyPairSync } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { cloudStorage, gcsConfig } from "./loopback.js";
import { bytes, folder, lockInfo, open, serve, text } from "./support.js";

const storeOf = async (config, env = {}) => (await open("gcs", config, env)).store("default");

test("a customer's key is needed to read what it encrypted", async () => {
  const config = gcsConfig((await serve(cloudStorage())).url);
  const store = await storeOf(config, { GOOGLE_ENCRYPTION_KEY: Buffer.alloc(32, 1).toString("base64") });
  await store.write(bytes("{}"));
  expect(await text(store)).toBe("{}");
  await expect((await storeOf(config)).read()).rejects.toThrow();
});

test("a KMS key is named with each write", async () => {
  const { url, requests } = await serve(cloudStorage());
  await (await storeOf({ ...gcsConfig(url), kms_encryption_key: "projects/p/keys/k" })).write(bytes("{}"));
  expect(requests.at(-1).url.searchParams.get("kmsKeyName")).toBe("projects/p/keys/k");
});

test("a missing bucket and a refused token are errors, not an empty state", async () => {
  const config = gcsConfig((await serve(cloudStorage())).url);
  await expect((await storeOf({ ...config, bucket: "other" })).read()).rejects.toThrow("bucket does not exist");
  await expect((await storeOf({ ...config, access_token: "old" })).read()).rejects.toThrow("Invalid Credentials");
});

test("a failed write is tried again, and a lock whose confirmation was lost is still ours", async () => {
  const storage = cloudStorage();
  let uploads = 0;
  const { url } = await serve((request) => {
    const answer = storage(request);
    return request.method === "POST" && ++uploads % 2 === 1 ? [503] : answer;
  });
  const store = await storeOf(gcsConfig(url));
  const id = await store.lock(lockInfo());
  await store.write(bytes("{}"));
  await store.unlock(id);
  expect([uploads, await text(store)]).toEqual([4, "{}"]);
});

test("a service account's key signs in", async () => {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  // Outside the default universe a key signs its own tokens, so no other server is asked.
  const key = {
    type: "service_account",
    client_email: "me@p.test",
    universe_domain: "cloud.test",
    private_key: privateKey.export({ format: "pem", type: "pkcs8" }),
  };
  const { url, requests } = await serve(() => [404, { error: { code: 404, message: "No such object" } }]);
  const config = { ...gcsConfig(url), access_token: null, universe_domain: "cloud.test" };
  expect(await (await storeOf(config, { GOOGLE_CREDENTIALS: JSON.stringify(key) })).read()).toBeUndefined();
  expect(JSON.parse(Buffer.from(requests[0].headers.authorization.split(".")[1], "base64url")).iss).toBe("me@p.test");
});

test("a federated identity, its impersonation and the bucket are all reached through the environment's proxy", async () => {
  const [storage, directory] = [cloudStorage("impersonated"), folder()];
  const proxy = await serve((request) => {
    if (request.url.host === "sts.test") return [200, { access_token: "federated", expires_in: 3600 }];
    if (request.url.host === "iam.test")
      return [200, { accessToken: "impersonated", expireTime: "2099-01-01T00:00:00Z" }];
    return storage(request);
  });
  writeFileSync(join(directory, "jwt"), "t");
  const credentials = JSON.stringify({
    type: "external_account",
    audience: "a",
    subject_token_type: "urn:ietf:params:oauth:token-type:jwt",
    token_url: "http://sts.test/token",
    service_account_impersonation_url: "http://iam.test/me:generateAccessToken",
    credential_source: { file: join(directory, "jwt") },
  });
  const store = await storeOf(
    { ...gcsConfig("http://storage.test"), access_token: null, credentials },
    { HTTP_PROXY: proxy.url },
  );
  await store.write(bytes("{}"));
  expect(proxy.requests.map(({ url }) => url.host)).toEqual(["sts.test", "iam.test", "storage.test"]);
});

test("a page that is not the API's is an error, not an empty list or a finished write", async () => {
  const backend = await open("gcs", gcsConfig((await serve(() => [200, "<html>"])).url));
  await expect(backend.workspaces()).rejects.toThrow("not JSON");
  await expect(backend.store("default").write(bytes("{}"))).rejects.toThrow("does not describe an object");
});

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { project, until } from "./harness.js";

const servers = [];
afterAll(() => servers.forEach((server) => server.close().closeAllConnections()));

async function serve(answer) {
  const server = createServer(async (request, response) => {
    const [status, body] = answer(request, Buffer.concat(await request.toArray()).toString());
    response.writeHead(status, { "content-type": "application/json" }).end(body);
  });
  servers.push(server.listen(0, "127.0.0.1"));
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

async function httpBackend() {
  const store = {};
  const url = await serve(({ method }, body) => {
    if (method === "GET") return store.state ? [200, store.state] : [404];
    if (method === "LOCK" && store.lock) return [423, store.lock];
    Object.assign(store, { POST: { state: body }, LOCK: { lock: body }, UNLOCK: { lock: undefined } }[method]);
    return [200];
  });
  const settings = ["address", "lock_address", "unlock_address"].map((name) => `${name} = "${url}"`).join("\n");
  return { store, block: `terraform {\n backend "http" {\n${settings}\n }\n}` };
}

const MAIN = 'output "where" { value = terraform.workspace }';

test("a backend with no workspaces is given the current one's state", async () => {
  const { store, block } = await httpBackend();
  const { ok, write } = project({ "main.tf": MAIN });
  await ok("workspace new blue");
  await ok("apply -auto-approve");
  write("backend.tf", block);
  expect(await ok("init", { input: "yes\nyes\n" })).toContain('only workspace "blue"');
  expect([JSON.parse(store.state).outputs.where.value, store.lock]).toEqual(["blue", undefined]);
  expect(await ok("workspace show")).toBe("default\n");
});

test("force-unlock releases a remote lock once it is approved", async () => {
  const { store, block } = await httpBackend();
  const { ok, yuba } = project({ "main.tf": MAIN + "\n" + block });
  await ok("init");
  store.lock = JSON.stringify({ ID: "left-behind", Who: "a crashed run" });
  expect((await yuba("plan")).err).toContain("left-behind");
  expect((await yuba("force-unlock left-behind", { input: "no\n" })).code).toBe(1);
  await ok("force-unlock left-behind", { input: "yes\n" });
  await ok("plan");
});

test("login keeps the token that the browser's visit earns", async () => {
  const url = await serve((_request, body) =>
    new URLSearchParams(body).get("code") === "granted"
      ? [200, '{"access_token":"earned","token_type":"bearer"}']
      : [400, "{}"],
  );
  const service = `{ client = "cli", grant_types = ["authz_code"], authz = "${url}/authorize", token = "${url}/token" }`;
  const { start, home } = project({ "cli.tfrc": `host "registry.test" {\n services = { "login.v1" = ${service} }\n}` });
  const { done, seen } = start("login registry.test", {
    input: "yes\n",
    env: { TF_CLI_CONFIG_FILE: "cli.tfrc", BROWSER: "true" },
  });
  await until(() => seen.out.includes("/authorize") || seen.err);
  const asked = new URL(/http\S+/.exec(seen.out)[0]).searchParams;
  await fetch(
    `${asked.get("redirect_uri").replace("localhost", "127.0.0.1")}?code=granted&state=${asked.get("state")}`,
  );
  expect(await done).toMatchObject({ code: 0, out: expect.not.stringContaining("earned") });
  expect(JSON.parse(readFileSync(join(home, ".terraform.d/credentials.tfrc.json"), "utf8")).credentials).toEqual({
    "registry.test": { token: "earned" },
  });
});

test("providers lock records a hash for each platform", async () => {
  const { ok, read, has } = project({
    "main.tf": 'terraform {\n required_providers {\n x = { source = "example.test/a/x" }\n }\n}',
    "mirror/example.test/a/x/1.0.0/linux_amd64/terraform-provider-x": "one",
    "mirror/example.test/a/x/1.0.0/darwin_arm64/terraform-provider-x": "two",
  });
  await ok("providers lock -fs-mirror=mirror -platform=linux_amd64 -platform=darwin_arm64");
  expect([read(".terraform.lock.hcl").match(/"h1:/g).length, has(".terraform/providers")]).toEqual([2, false]);
});

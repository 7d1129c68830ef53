import { backendType } from "../src/index.js";
import { onServer, pairOf, withOpenTofu } from "./opentofu.js";
import { certificate } from "./servers.js";
import { bytes, configOf, open, serve, text, unique } from "./support.js";
import { workspaceServer } from "./workspace-server.js";

const traits = { workspaces: false, namesHolder: false };
const server = workspaceServer();

async function start() {
  const { paths, pem } = certificate();
  const { port } = await serve(server.handle, pem);
  return () => ({
    config: {
      hostname: `127.0.0.1:${port}`,
      organization: "acme",
      token: "dummy-token",
      workspaces: { name: unique() },
    },
    env: { SSL_CERT_FILE: paths.cert },
  });
}

const place = onServer("remote", start, traits);
describe("cloud", () => withOpenTofu("cloud", place, traits));

const placeWith = (change) => {
  const { config, env } = place();
  return { config: { ...config, ...change }, env };
};

test.each([
  ["remote", { prefix: "team-" }],
  ["cloud", { tags: ["shared"] }],
])("%s with %j has the workspaces that OpenTofu has, and no default one", async (type, workspaces) => {
  const { tofu, backend, store } = await pairOf(type, placeWith({ workspaces }));
  expect(await backend.workspaces()).toEqual([]);
  await expect(store.read()).rejects.toThrow("no default workspace");
  for (const name of ["a", "b"]) await backend.createWorkspace(name);
  await tofu("workspace", "new", "c");
  await tofu("apply", "-auto-approve");
  expect(await backend.workspaces()).toEqual(["a", "b", "c"]);
  expect(await text(backend.store("c"))).toContain("terraform_data");
  await backend.deleteWorkspace("a");
  expect((await tofu("workspace", "list")).match(/\w+/g)).toEqual(["b", "c"]);
});

test("a workspace that is set to remote execution is refused a run, unless it is forced to be local", async () => {
  const { config, env } = place();
  server.add(config.workspaces.name, "remote");
  await expect((await open("remote", config, env)).checkRun("default")).rejects.toThrow("Remote execution");
  await (await open("remote", config, { ...env, TF_FORCE_LOCAL_BACKEND: "1" })).checkRun("default");
});

test("a state of another lineage replaces only one that was read", async () => {
  const { config, env } = place();
  const store = (await open("remote", config, env)).store("default");
  await store.write(bytes('{"serial":5,"lineage":"a"}'));
  await expect(store.write(bytes('{"serial":1,"lineage":"b"}'))).rejects.toThrow("409");
  await store.read();
  await store.write(bytes('{"serial":1,"lineage":"b"}'));
  expect(await text(store)).toContain('"b"');
});

test.each([
  [{ token: "wrong" }, "token is not valid"],
  [{ token: null }, "yuba login"],
  [{ organization: "other" }, 'no organization "other"'],
  [{ hostname: null }, 'Set "hostname"'],
  [{ workspaces: null }, 'Set "name" or "prefix"'],
])("%j is an error, not an empty state", async (change, words) => {
  const { config, env } = placeWith(change);
  await expect(open("remote", config, env)).rejects.toThrow(words);
});

test("the backend and the block identify one workspace alike", async () => {
  const identify = (type, workspaces, name) =>
    backendType(type).value.identify(configOf(type, placeWith({ workspaces }).config), name, {
      directory: "/",
      env: {},
    });
  expect(await identify("remote", { prefix: "a-" }, "b")).toBe(await identify("cloud", { name: "a-b" }, "a-b"));
  expect(await identify("remote", { prefix: "a-" }, "c")).not.toBe(await identify("cloud", { name: "a-b" }, "a-b"));
});

import { execFile } from "node:child_process";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { providerRequirements } from "@yuba/config";
import {
  currentPlatform,
  installedModules,
  installProviders,
  locateProviders,
  lockProviders,
  mirrorProviders,
} from "../src/index.js";
import { errors, folder, getModules, load, read, workspace } from "./support/folders.js";
import { registry, serve, trust } from "./support/servers.js";

const LOCK = ".terraform.lock.hcl";
const platforms = [currentPlatform(), "windows_amd64"];
const flags = platforms.map((platform) => `-platform=${platform}`);
const peers = process.env.YUBA_PEERS!;

type Place = Awaited<ReturnType<typeof workspace>>;
let site: Awaited<ReturnType<typeof registry>>;
let files: Record<string, string>;

const open = (settings = {}, env = {}) => workspace({ files, env: { ...trust, ...env }, ...settings });

async function tofu({ directory, homeDirectory, env }: Place, ...args: string[]) {
  const options = { cwd: directory, env: { ...env, HOME: homeDirectory, TF_CLI_ARGS: "-no-color" } };
  return (await promisify(execFile)(join(peers, "bin/tofu"), args, options)).stdout;
}

async function prepared(place: Place) {
  const loaded = await getModules(place);
  expect(loaded.diagnostics).toEqual([]);
  return { ...place, requirements: providerRequirements(loaded.value) };
}

beforeAll(async () => {
  expect(peers).toBeDefined();
  site = await registry({ type: "rsa", rsaBits: 2048 });
  for (const type of ["null", "random"]) {
    const root = join(peers, "mirror/registry.opentofu.org/hashicorp", type);
    const [version] = readdirSync(root);
    const program = readFileSync(join(root, version, currentPlatform(), `terraform-provider-${type}_v${version}`));
    await site.publish(type, version, { program, on: platforms });
  }
  const requiring = (type: string, version: string) =>
    `terraform {\n required_providers {\n ${type} = { source = "${site.host}/acme/${type}", version = "${version}" }\n}\n}\n`;
  await site.publishModule(
    "ids",
    "1.0.0",
    {
      "top/main.tf": `${requiring("random", ">= 3, < 9")}resource "random_id" "a" { byte_length = 2 }`,
      "top/sub/main.tf": 'module "up" { source = "../" }',
    },
    "//top",
  );
  const call = `module "ids" {\n source = "${site.host}/acme/ids/any//sub"\n version = "~> 1.0"\n}`;
  files = { "main.tf": `${requiring("null", "~> 3.0")}resource "null_resource" "a" {}\n${call}` };
});

test("both tools install from one registry, write the same files, and use each other's folder", async () => {
  const [theirs, ours] = [await open(), await prepared(await open())];
  expect(await tofu(theirs, "init")).toContain(site.key.publicKey.getKeyID().toHex().toUpperCase());
  expect((await installProviders(ours)).diagnostics).toEqual([]);
  for (const file of [LOCK, ".terraform/modules/modules.json"])
    expect(read(ours.directory, file)).toBe(read(theirs.directory, file));
  expect(await tofu(ours, "apply", "-auto-approve")).toContain("2 added");
  expect((await load(theirs.directory, await installedModules(theirs))).diagnostics).toEqual([]);
  expect((await locateProviders({ ...ours, ...theirs })).value.providers.size).toBe(2);

  await tofu(theirs, "providers", "lock", ...flags);
  expect(errors(await lockProviders({ ...ours, platforms }))).toEqual([]);
  expect(read(ours.directory, LOCK)).toBe(read(theirs.directory, LOCK));
});

test("both tools make the same mirror, and lock the same from it", async () => {
  const [source, theirMirror, target, web] = [await prepared(await open()), folder(), folder(), await serve()];
  await tofu(source, "providers", "mirror", ...flags, theirMirror);
  expect(errors(await mirrorProviders({ ...source, target, platforms }))).toEqual([]);
  const names = (root: string) =>
    readdirSync(root, { recursive: true, encoding: "utf8" })
      .filter((name) => /\.(json|zip)$/.test(name))
      .sort();
  expect(names(target)).toEqual(names(theirMirror));
  for (const name of names(target)) {
    if (name.endsWith(".json")) expect(read(target, name)).toBe(read(theirMirror, name));
    web.routes.set(`/${name}`, readFileSync(join(target, name)));
  }
  const rc = `provider_installation { filesystem_mirror { path = "${target}" } }`;
  const [theirs, ours] = [await open({ rc }), await prepared(await open({ rc }))];
  await tofu(theirs, "init");
  await installProviders(ours);
  expect(read(ours.directory, LOCK)).toBe(read(theirs.directory, LOCK));
});

test("OpenTofu uses a cache that Yuba filled", async () => {
  const ours = await prepared(await open({}, { TF_PLUGIN_CACHE_DIR: folder() }));
  await installProviders(ours);
  rmSync(join(ours.dataDirectory, "providers"), { recursive: true });
  expect(await tofu(ours, "init")).toContain("shared cache");
});

test("a mirror's zip with folder entries has the hash that OpenTofu lists, and both lock the same from it", async () => {
  const web = await serve();
  const calling = (source) => ({
    "main.tf": `terraform {\n required_providers {\n a = { source = "${source}" }\n}\n}`,
  });
  await site.publish("folders", "1.0.0", { on: [currentPlatform()], entries: { "docs/": "" } });
  const [origin, theirMirror, target] = [
    await prepared(await open({ files: calling(`${site.host}/acme/folders`) })),
    folder(),
    folder(),
  ];
  await tofu(origin, "providers", "mirror", theirMirror);
  await mirrorProviders({ ...origin, target });
  const index = `${site.host}/acme/folders/1.0.0.json`;
  expect(read(target, index)).toBe(read(theirMirror, index));

  const listed = JSON.parse(read(theirMirror, index)).archives[currentPlatform()];
  web.routes.set("/example.test/acme/folders/index.json", { versions: { "1.0.0": {} } });
  web.routes.set("/example.test/acme/folders/1.0.0.json", { archives: { [currentPlatform()]: listed } });
  web.routes.set(`/example.test/acme/folders/${listed.url}`, readFileSync(join(theirMirror, index, "..", listed.url)));
  const settings = {
    files: calling("example.test/acme/folders"),
    rc: `provider_installation { network_mirror { url = "${web.url}/" } }`,
  };
  const [theirs, ours] = [await open(settings), await prepared(await open(settings))];
  await tofu(theirs, "init");
  expect(errors(await installProviders(ours))).toEqual([]);
  expect(read(ours.directory, LOCK)).toBe(read(theirs.directory, LOCK));
});

test("OpenTofu waits for Yuba's lock on a package of the cache", async () => {
  const cache = folder();
  const [ours, theirs] = [
    await prepared(await open({}, { TF_PLUGIN_CACHE_DIR: cache })),
    await prepared(await open({}, { TF_PLUGIN_CACHE_DIR: cache })),
  ];
  const path = [...site.routes.keys()].find(
    (path) => path.startsWith("/files/null/") && path.endsWith(`${currentPlatform()}.zip`),
  );
  const [archive, order] = [site.routes.get(path), []];
  let second;
  site.routes.set(path, async (response) => {
    order.push("asked");
    if (!second) {
      second = tofu(theirs, "init");
      await sleep(2000);
    }
    order.push("served");
    response.end(archive);
  });
  expect(errors(await installProviders(ours))).toEqual([]);
  await second;
  expect(order.slice(0, 2)).toEqual(["asked", "served"]);
});

import { closeSync, existsSync, openSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { tryLockFile } from "@yuba/state";
import { currentPlatform, installProviders, locateProviders, lockProviders, mirrorProviders } from "../src/index.js";
import { errors, folder, needs, read, workspace, write } from "./support/folders.js";
import { PLATFORMS, registry, serve, signingKey, trust, zip } from "./support/servers.js";

const ARCHIVE = `/files/widget/1.0.0/${currentPlatform()}.zip`;
const OFFER = `/v1/providers/acme/widget/1.0.0/download/${currentPlatform().replace("_", "/")}`;

async function setUp(keyOptions = {}) {
  const site = await registry(keyOptions);
  await site.publish("widget", "1.0.0");
  const source = `${site.host}/acme/widget`;
  const open = async ({ env = {}, ...rest }: Parameters<typeof workspace>[0] = {}) => ({
    ...(await workspace({ env: { ...trust, ...env }, ...rest })),
    ...needs({ [source]: "" }),
  });
  const amend = (fields: object) => site.routes.set(OFFER, { ...(site.routes.get(OFFER) as object), ...fields });
  const downloads = () => site.requests.filter(({ path }) => path === ARCHIVE).length;
  return { site, source, open, amend, downloads };
}

const schemes = (hashes: readonly string[] = []) => hashes.map((hash) => hash.slice(0, 2)).join(" ");
const allFiles = (directory: string) =>
  readdirSync(directory, { recursive: true, withFileTypes: true }).filter(
    (entry) => !entry.isDirectory() && !entry.name.startsWith("verified"),
  );

test("a signed provider is installed, with every platform's hash locked, and then needs no network", async () => {
  const { site, source, open } = await setUp();
  const place = await open();
  const traced: string[] = [];
  const result = await installProviders({ ...place, onRequest: ({ url }, run) => (traced.push(url), run()) });
  expect(result.diagnostics).toEqual([]);
  expect(schemes(result.value.get(source)?.hashes)).toBe("h1 zh zh zh zh zh");
  expect([...new Set(place.events.map(({ kind }) => kind))]).toEqual([
    "finding",
    "installing",
    "progress",
    "installed",
    "lock-file",
  ]);
  expect(place.events.at(-2)).toMatchObject({
    authentication: { kind: "signed", keyId: site.key.publicKey.getKeyID().toHex().toUpperCase() },
  });
  expect(traced).toEqual(site.requests.splice(0).map(({ path }) => site.url + path));
  expect(read((await locateProviders(place)).value.providers.get(source)!.executable)).toBe(
    `widget 1.0.0 ${currentPlatform()}`,
  );
  expect((await installProviders(place)).diagnostics).toEqual([]);
  expect(site.requests).toEqual([]);
});

type Setting = Awaited<ReturnType<typeof setUp>>;
test.each<[string, (setting: Setting) => unknown]>([
  [
    "Provider package is corrupt",
    async ({ site }) => site.routes.set(ARCHIVE, await zip({ "terraform-provider-widget": "other" })),
  ],
  ["Invalid provider signature", async ({ site }) => site.publish("widget", "1.0.0", { signer: await signingKey() })],
  [
    "Invalid provider signature",
    ({ site }) =>
      site.routes.set(
        "/files/widget/1.0.0/SHA256SUMS",
        `${site.routes.get("/files/widget/1.0.0/SHA256SUMS") as string}\n`,
      ),
  ],
  ["Provider is not signed", ({ amend }) => amend({ signing_keys: {} })],
  ["Checksums disagree", ({ amend }) => amend({ shasum: "0".repeat(64) })],
  ["Provider speaks another protocol", ({ amend }) => amend({ protocols: ["4.0"] })],
  ["Invalid address", ({ amend }) => amend({ download_url: "file:///widget.zip" })],
  ["Provider not available for this platform", ({ site }) => site.routes.delete(OFFER)],
  [
    "Failed to query available provider packages",
    ({ site }) => site.routes.delete("/v1/providers/acme/widget/versions"),
  ],
  [
    "Failed to query available provider packages",
    ({ site }) => site.routes.set("/v1/providers/acme/widget/versions", (response) => response.writeHead(503).end()),
  ],
  ["Checksums disagree", ({ amend }) => amend({ packages: { [currentPlatform()]: { hashes: ["zh:0"] } } })],
  ["Not a registry", ({ site }) => site.routes.delete("/.well-known/terraform.json")],
  ["Invalid answer", ({ site }) => site.routes.set(OFFER, "<html>")],
  ["Access denied", ({ site }) => site.routes.set(OFFER, (response) => response.writeHead(401).end())],
  ["Request failed", ({ site }) => site.routes.set(OFFER, () => undefined)],
  [
    "Request failed",
    ({ site }) =>
      site.routes.set(ARCHIVE, (response) =>
        response.writeHead(200, { "content-length": 99 }).write("PK", () => response.destroy()),
      ),
  ],
  [
    "Too many redirects",
    ({ site }) => site.routes.set(ARCHIVE, (response) => response.writeHead(302, { location: ARCHIVE }).end()),
  ],
  [
    "Insecure redirect",
    ({ site }) =>
      site.routes.set(ARCHIVE, (response) => response.writeHead(302, { location: `http://${site.host}/` }).end()),
  ],
])("fault %#, %s, leaves nothing behind", async (summary, spoil) => {
  const setting = await setUp();
  await spoil(setting);
  const place = await setting.open({ env: { TF_PROVIDER_DOWNLOAD_RETRY: "0", TF_REGISTRY_CLIENT_TIMEOUT: "2" } });
  expect(errors(await installProviders(place))).toEqual([summary]);
  expect(allFiles(place.directory)).toEqual([]);
});

test("an interrupt ends a stalled download", async () => {
  const { site, open } = await setUp();
  const [place, controller] = [await open(), new AbortController()];
  site.routes.set(ARCHIVE, (response) => response.write("PK", () => setTimeout(() => controller.abort(), 50)));
  expect(errors(await installProviders({ ...place, signal: controller.signal }))).toEqual(["Installation interrupted"]);
  expect(allFiles(place.directory)).toEqual([]);
});

test("an unknown certificate is refused", async () => {
  const { open } = await setUp();
  expect((await installProviders(await open({ env: { SSL_CERT_FILE: "" } }))).diagnostics[0].detail).toContain(
    "certificate",
  );
});

test("an expired key is a warning, unless expiry is enforced", async () => {
  const { open } = await setUp({ date: new Date("2020-01-01"), keyExpirationTime: 3600 });
  expect((await installProviders(await open())).diagnostics).toMatchObject([
    { severity: "warning", summary: "Signing key has expired" },
  ]);
  expect(errors(await installProviders(await open({ env: { OPENTOFU_ENFORCE_GPG_EXPIRATION: "true" } })))).toEqual([
    "Signing key has expired",
  ]);
});

test("only the public registry may lack a key", async () => {
  const { site, open, amend } = await setUp();
  amend({ signing_keys: { gpg_public_keys: [] } });
  const rc = `host "registry.opentofu.org" { services = { "providers.v1" = "${site.url}/v1/providers" } }`;
  const wanted = needs({ "registry.opentofu.org/acme/widget": "" });
  const onRequest = <T>({ url }: { url: string }, run: () => Promise<T>) =>
    url.startsWith(site.url) ? run() : Promise.reject(new Error(url));
  const install = async (env = {}) => installProviders({ ...(await open({ rc, env })), ...wanted, onRequest });
  expect((await install()).diagnostics).toMatchObject([{ severity: "warning", summary: "Signature not checked" }]);
  expect(errors(await install({ OPENTOFU_ENFORCE_GPG_VALIDATION: "true" }))).toEqual(["Provider is not signed"]);
});

test("a failed download is tried again", async () => {
  const { site, open, downloads } = await setUp();
  const archive = site.routes.get(ARCHIVE)!;
  site.routes.set(ARCHIVE, (response) => (site.routes.set(ARCHIVE, archive), response.writeHead(503).end()));
  expect([errors(await installProviders(await open())), downloads()]).toEqual([[], 2]);
});

test("a token goes to the registry's API, and neither to downloads nor after a redirect to another host", async () => {
  const { site, open } = await setUp();
  const other = await serve();
  other.routes.set("/moved", { ...(site.routes.get(OFFER) as object), download_url: site.url + ARCHIVE });
  for (const [path, route] of site.routes) if (path.includes("SHA256SUMS")) other.routes.set(path, route);
  site.routes.set(OFFER, (response) => response.writeHead(307, { location: `${other.url}/moved` }).end());
  expect(errors(await installProviders(await open({ rc: `credentials "${site.host}" { token = "secret" }` })))).toEqual(
    [],
  );
  expect(site.requests.map(({ authorization }) => authorization)).toEqual([
    "Bearer secret",
    "Bearer secret",
    "Bearer secret",
    undefined,
  ]);
  expect(other.requests.map(({ authorization }) => authorization)).toEqual([undefined, undefined, undefined]);
});

test("a proxy from the environment carries every request", async () => {
  const { site, open } = await setUp();
  const proxy = await serve({ secure: false });
  const tunnels = new Set<string>();
  proxy.server.on("connect", ({ url }, client) => {
    tunnels.add(url!);
    const upstream = connect(site.port, "127.0.0.1", () => client.write("HTTP/1.1 200 OK\r\n\r\n"));
    client
      .on("error", () => upstream.destroy())
      .pipe(upstream)
      .on("error", () => client.destroy())
      .pipe(client);
  });
  const place = await open({ env: { HTTPS_PROXY: proxy.host, TF_TOKEN_registry_example_test: "from-env" } });
  expect(
    (await installProviders({ ...place, ...needs({ "registry.example.test/acme/widget": "" }) })).diagnostics,
  ).toEqual([]);
  expect([[...tunnels], site.requests[0].authorization]).toEqual([["registry.example.test:443"], "Bearer from-env"]);
});

test("concurrent runs share a cache, which a locked run then uses without a download", async () => {
  const { source, open, downloads } = await setUp();
  const env = { TF_PLUGIN_CACHE_DIR: folder() };
  const places = await Promise.all([1, 2, 3, 4, 5].map(() => open({ env })));
  expect((await Promise.all(places.map(installProviders))).flatMap(errors)).toEqual([]);
  const later = await open({ env, files: { ".terraform.lock.hcl": read(places[0].directory, ".terraform.lock.hcl") } });
  expect([errors(await installProviders(later)), downloads()]).toEqual([[], 5]);
  const cached = join(env.TF_PLUGIN_CACHE_DIR, source, "1.0.0", currentPlatform(), "terraform-provider-widget_v1.0.0");
  for (const place of [...places, later]) {
    expect(realpathSync((await locateProviders(place)).value.providers.get(source)!.executable)).toBe(cached);
  }
  expect(allFiles(env.TF_PLUGIN_CACHE_DIR)).toHaveLength(3);

  write("/", { [cached]: "damaged" });
  expect([errors(await installProviders(later)), downloads(), errors(await locateProviders(places[0]))]).toEqual([
    [],
    6,
    [],
  ]);
});

test("locking adds each platform's h1 hash, and installs nothing", async () => {
  const { site, source, open } = await setUp();
  const place = await open();
  await lockProviders({ ...place, platforms: ["linux_arm64"] });
  await site.publish("widget", "2.0.0");
  const { value } = await lockProviders({
    ...place,
    platforms: ["darwin_arm64", "windows_amd64"],
    providers: [source],
  });
  expect([value.get(source)?.version, schemes(value.get(source)?.hashes)]).toEqual([
    "1.0.0",
    "h1 h1 h1 zh zh zh zh zh",
  ]);
  expect(allFiles(place.dataDirectory)).toEqual([]);
  expect(errors(await lockProviders({ ...place, platforms: ["../x"] }))).toEqual(["Invalid platform"]);
  expect(errors(await lockProviders({ ...place, providers: ["acme/other"] }))).toEqual(["Provider not required"]);
});

test("a mirror, made in two goes, serves from disk and over the network", async () => {
  const { source, open } = await setUp();
  const [target, web] = [folder(), await serve()];
  for (const platforms of [PLATFORMS.slice(0, 2), PLATFORMS.slice(2)]) {
    expect(errors(await mirrorProviders({ ...(await open()), target, platforms }))).toEqual([]);
  }
  for (const name of readdirSync(join(target, source)))
    web.routes.set(`/m/${source}/${name}`, readFileSync(join(target, source, name)));
  const fromDisk = await lockProviders({ ...(await open()), fsMirror: target, platforms: PLATFORMS });
  expect(schemes(fromDisk.value.get(source)?.hashes)).toBe("h1 h1 h1 h1 h1");
  expect((await lockProviders({ ...(await open()), netMirror: `${web.url}/m/`, platforms: PLATFORMS })).value).toEqual(
    fromDisk.value,
  );

  const place = await open({ rc: `provider_installation { network_mirror { url = "${web.url}/m/" } }` });
  await installProviders(place);
  expect(place.events).toContainEqual(expect.objectContaining({ authentication: { kind: "verified-checksum" } }));
  rmSync(place.dataDirectory, { recursive: true });
  web.routes.set(
    `/m/${source}/terraform-provider-widget_1.0.0_${currentPlatform()}.zip`,
    await zip({ "terraform-provider-widget": "" }),
  );
  expect(errors(await installProviders(place))).toEqual(["Provider package is corrupt"]);
});

test("the hashes that the public registry lists for every platform are locked, and another's are not", async () => {
  const { site, source, open, amend } = await setUp();
  const own = `zh:${site.routes.get(OFFER).shasum}`;
  amend({ packages: { [currentPlatform()]: { hashes: [own] }, plan9_arm: { hashes: ["h1:other", "h9:later"] } } });
  const rc = `host "registry.opentofu.org" { services = { "providers.v1" = "${site.url}/v1/providers" } }`;
  const locked = async (name) =>
    schemes((await installProviders({ ...(await open({ rc })), ...needs({ [name]: "" }) })).value.get(name).hashes);
  expect(await locked("registry.opentofu.org/acme/widget")).toBe("h1 h1 zh zh zh zh zh");
  expect(await locked(source)).toBe("h1 zh zh zh zh zh");
});

test.each([
  [true, "h1 zh zh"],
  [false, "h1 zh"],
])("with trust_all_hashes = %p a mirror's package locks %s", async (trusted, expected) => {
  const { site, source, open } = await setUp();
  const own = { url: ARCHIVE, hashes: [`zh:${site.routes.get(OFFER).shasum}`] };
  site.routes.set(`/m/${source}/index.json`, { versions: { "1.0.0": {} } });
  site.routes.set(`/m/${source}/1.0.0.json`, {
    archives: { [currentPlatform()]: own, plan9_arm: { hashes: ["zh:1"] } },
  });
  const rc = `provider_installation {\nnetwork_mirror {\nurl = "${site.url}/m/"\ntrust_all_hashes = ${trusted}\n}\n}`;
  expect(schemes((await installProviders(await open({ rc }))).value.get(source).hashes)).toBe(expected);
});

test("checksums and a package that come with gzip encoding are decoded", async () => {
  const { site, open } = await setUp();
  for (const path of [ARCHIVE, "/files/widget/1.0.0/SHA256SUMS"]) {
    const packed = gzipSync(site.routes.get(path));
    site.routes.set(path, (response) => response.writeHead(200, { "content-encoding": "gzip" }).end(packed));
  }
  expect((await installProviders(await open())).diagnostics).toEqual([]);
});

test("a package of the cache is left alone while another program holds its lock", async () => {
  const { source, open, downloads } = await setUp();
  const lock = `${source}/1.0.0/${currentPlatform()}.lock`;
  const cache = folder({ [lock]: "" });
  const descriptor = openSync(join(cache, lock), "r+");
  expect(tryLockFile(descriptor)).toBe(true);
  const installing = installProviders(await open({ env: { TF_PLUGIN_CACHE_DIR: cache } }));
  await sleep(1000);
  expect(downloads()).toBe(0);
  closeSync(descriptor);
  expect([errors(await installing), existsSync(join(cache, lock.slice(0, -5)))]).toEqual([[], true]);
});

import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { Header, type HeaderData } from "tar";
import { copyModule, installedModules } from "../src/index.js";
import { locateInS3 } from "../src/modules/getters/s3.js";
import { errors, folder, getModules, load, read, workspace, write } from "./support/folders.js";
import { registry, serve, sha256, trust, zip } from "./support/servers.js";

const calling = (source: string, more = "") => ({ "main.tf": `module "m" {\n source = "${source}"\n ${more}\n}` });
const manifest = ({ dataDirectory }: { dataDirectory: string }) =>
  JSON.parse(read(dataDirectory, "modules/modules.json")).Modules;

/** Installs one call, and gives the text of its main.tf, or else the errors. */
async function get(source: string, { more = "", env = {}, home = {} } = {}) {
  const place = await workspace({ env: { ...trust, ...env }, files: calling(source, more), home });
  const result = await getModules(place);
  const child = result.value.children.get("m");
  return {
    place,
    ...result,
    outcome: child ? read(place.directory, child.module.directory, "main.tf") : errors(result).join(),
  };
}

function tarball(...entries: (HeaderData & { text?: string })[]) {
  const blocks = entries.flatMap(({ text = "", ...fields }) => {
    const header = new Header({ type: "File", mode: 0o644, size: text.length, ...fields });
    header.encode();
    return [header.block!, Buffer.from(text.padEnd(text && 512, "\0"))];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]));
}

test("local calls are recorded, and a changed or new one needs installing again", async () => {
  const place = await workspace({
    files: { ...calling("./a/../a/"), "a/main.tf": 'module "n" { source = "../b" }', "b/main.tf": "" },
  });
  const check = async () => errors(await load(place.directory, await installedModules(place)));
  expect(await check()).toEqual(["Module not installed"]);
  await getModules(place);
  expect(manifest(place)).toEqual([
    { Key: "", Source: "", Dir: "." },
    { Key: "m", Source: "./a", Dir: "a" },
    { Key: "m.n", Source: "../b", Dir: "b" },
  ]);
  expect(await check()).toEqual([]);
  write(place.directory, calling("./b"));
  expect(await check()).toEqual(["Module was installed from another source"]);
  await getModules(place);
  expect(manifest(place).slice(1)).toEqual([{ Key: "m", Source: "./b", Dir: "b" }]);
  write(place.dataDirectory, { "modules/modules.json": "{" });
  expect(await check()).toEqual(["Damaged list of modules"]);
});

test("a registry module keeps its version until the constraint or an upgrade moves it", async () => {
  const site = await registry();
  const publish = (version: string) =>
    site.publishModule("net", version, { "wrap-1/sub/main.tf": `# ${version}` }, "//*");
  for (const version of ["1.0.0", "1.2.0", "2.0.0", "3.0.0-rc1"]) await publish(version);
  const source = `${site.host}/acme/net/any//sub`;
  expect((await get(source)).outcome).toBe("# 2.0.0");
  expect((await get(source, { more: 'version = "3.0.0-rc1"' })).outcome).toBe("# 3.0.0-rc1");
  expect((await get(source, { more: 'version = "> 5"' })).outcome).toBe("No matching module version");
  expect((await get(`${site.host}/acme/none/any`)).outcome).toBe("Module not found");

  const { place } = await get(source, { more: 'version = "~> 1.0"' });
  await publish("1.3.0");
  await getModules(place);
  expect(manifest(place)[1]).toEqual({
    Key: "m",
    Source: source,
    Version: "1.2.0",
    Dir: ".terraform/modules/m/wrap-1/sub",
  });
  await getModules({ ...place, upgrade: true });
  expect(manifest(place)[1].Version).toBe("1.3.0");
  write(place.directory, calling(source, 'version = "~> 2.0"'));
  expect(errors(await load(place.directory, await installedModules(place)))).toEqual([
    "Installed module version is not allowed",
  ]);
  site.routes.set("/v1/modules/acme/net/any/2.0.0/download", { location: "/modules/net-2.0.0.zip//wrap-1" });
  expect(errors(await getModules(place))).toEqual([]);
  expect(manifest(place)[1].Version).toBe("2.0.0");
});

describe("over HTTP", () => {
  test("archives, referrals and checksums", async () => {
    const { routes, url, requests } = await serve();
    const archive = await zip({ "main.tf": "# zip", "sub/main.tf": "# sub" });
    routes.set("/a.zip", archive).set("/plain", archive).set("/broken.zip", "PK").set("/broken.tgz", "not a tar file");
    routes.set("/a.tar.gz", tarball({ path: "./main.tf", text: "# tar" }));
    routes.set("/cut.tgz", tarball({ path: "main.tf", text: "# tar" }).subarray(0, 50));
    routes.set("/header", (response) => response.writeHead(204, { "x-terraform-get": "./a.zip//sub" }).end());
    routes.set("/meta", `<head><meta name="terraform-get" content="${url}/a.tar.gz"></head>`);
    routes.set("/loop", (response) => response.writeHead(204, { "x-terraform-get": "/loop" }).end());
    const expected = {
      "/a.zip": "# zip",
      "/a.zip//sub": "# sub",
      "/a.zip//none": "Folder not found in the package",
      "/a.tar.gz": "# tar",
      "/header": "# sub",
      "/meta": "# tar",
      "/loop": "Too many redirects",
      "/plain": "Module not found",
      "/plain?archive=rar": "Unsupported archive format",
      "/broken.zip": "Archive cannot be unpacked",
      "/broken.tgz": "Archive cannot be unpacked",
      "/cut.tgz": "Archive cannot be unpacked",
      [`/a.zip?checksum=sha256:${"0".repeat(64)}`]: "Module archive is corrupt",
      [`/plain?sig=a%2Fb~&archive=zip&checksum=sha256:${sha256(archive)}`]: "# zip",
    };
    for (const [path, outcome] of Object.entries(expected))
      expect([path, (await get(url + path)).outcome]).toEqual([path, outcome]);
    expect(requests.at(-1)?.url).toBe("/plain?sig=a%2Fb~");
  });

  test("one package is fetched once, and a failed upgrade keeps the files that were there", async () => {
    const { routes, url, requests } = await serve({ secure: false });
    routes.set("/a.zip", await zip({ "main.tf": "# zip" }));
    const place = await workspace({
      files: { "main.tf": ["a", "b"].map((name) => `module "${name}" { source = "${url}/a.zip" }\n`).join("") },
    });
    expect([errors(await getModules(place)), requests.length]).toEqual([[], 1]);
    routes.set("/a.zip", "broken");
    expect(errors(await getModules({ ...place, upgrade: true }))).toHaveLength(2);
    expect(readdirSync(join(place.dataDirectory, "modules"), { recursive: true }).sort()).toEqual([
      "a",
      "a/main.tf",
      "b",
      "b/main.tf",
      "modules.json",
    ]);
  });

  test("passwords are sent, and never shown", async () => {
    const { host, url, requests } = await serve();
    const { diagnostics, place } = await get(`https://me:SECRET@${host}/a.zip?token=SECRET`);
    expect(JSON.stringify([diagnostics, place.events])).toMatch(/^(?!.*SECRET).*404/);
    await get(`${url}/a.zip`, {
      home: { ".netrc": "machine other login a password b\nmachine 127.0.0.1 login me password SECRET" },
    });
    expect(requests.map(({ authorization }) => authorization)).toEqual(Array(2).fill(`Basic ${btoa("me:SECRET")}`));
  });
});

test("an archive cannot write outside its folder", async () => {
  const outside = folder();
  const up = `${"../".repeat(8)}${outside.slice(1)}`;
  const renamed = (archive: Buffer, name: string) =>
    Buffer.from(archive.toString("latin1").replaceAll("x".repeat(name.length), name), "latin1");
  const zipOf = async (name: string) => renamed(await zip({ ["x".repeat(name.length)]: "text" }), name);
  const archives = {
    "up.zip": await zipOf(`${up}/file`),
    "absolute.zip": await zipOf(`${outside}/file`),
    "up.tgz": tarball({ path: `${up}/file`, text: "text" }),
    "absolute.tgz": tarball({ path: `${outside}/file`, text: "text" }),
    "link.tgz": tarball({ path: "out", type: "SymbolicLink", linkpath: outside }, { path: "out/file", text: "text" }),
  };
  const store = folder(archives);
  for (const name of Object.keys(archives))
    expect([name, (await get(join(store, name))).outcome]).toEqual([name, "Archive cannot be unpacked"]);
  expect(readdirSync(outside)).toEqual([]);
});

describe("with git", () => {
  const repository = folder();
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.test", ...args], {
      cwd: repository,
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  const commit = (text: string) => {
    write(repository, { "main.tf": text, "sub/main.tf": `${text} sub` });
    git("add", ".");
    git("commit", "-m", "Change");
    return git("rev-parse", "HEAD");
  };
  git("init", "-b", "main");
  git("tag", "v1+build", commit("# one"));
  const second = commit("# two");
  git("branch", "sub");
  commit("# three");

  test.each([
    ["", "# three"],
    ["?depth=1", "# three"],
    ["?ref=v1+build", "# one"],
    ["//sub?ref=v1%2Bbuild&depth=1", "# one sub"],
    ["?ref=sub", "# two"],
    ["?ref=COMMIT", "# two"],
    ["?ref=COMMIT&depth=1", "# two"],
    ["?ref=absent", "Program failed"],
    ["?ref=main.tf", "Program failed"],
    ["?ref=--detach", "Invalid module source"],
    ["?depth=--bare", "Invalid module source"],
  ])("%j gives %s", async (suffix, outcome) => {
    const env = { GIT_DIR: join(folder(), "of-a-hook") };
    expect((await get(`git::file://${repository}${suffix.replace("COMMIT", second)}`, { env })).outcome).toBe(outcome);
  });

  test.each(["git::ssh://-V/repo", "git::ssh://git@%2dV/repo", "git@-V:repo", "git::ext::true", "git::--version"])(
    "%s never reaches git",
    async (source) => {
      expect((await get(source, { env: { PATH: folder() } })).outcome).toBe("Invalid module source");
    },
  );

  test.each([
    ["github.com/acme/net//sub?ref=v1", "https://github.com/acme/net.git"],
    ["bitbucket.org/acme/net", "https://bitbucket.org/acme/net.git"],
    ["git@example.test:acme/net.git", "ssh://git@example.test/acme/net.git"],
  ])("%s clones %s", async (source, url) => {
    const PATH = folder({ git: '#!/bin/sh\necho "$@" >&2; exit 1' });
    expect((await get(source, { env: { PATH } })).diagnostics[0].detail).toContain(` -- ${url} `);
  });
});

test("S3 gives an archive or a prefix", async () => {
  const { routes, url, requests } = await serve();
  routes.set("/bucket/a.zip", await zip({ "main.tf": "# zip" })).set("/bucket/net/main.tf", "# prefix");
  routes.set("/bucket/", "<ListBucketResult><Contents><Key>net/main.tf</Key></Contents></ListBucketResult>");
  const env = { AWS_ACCESS_KEY_ID: "handed-in", AWS_SECRET_ACCESS_KEY: "test" };
  expect((await get(`s3::${url}/bucket/a.zip?region=eu-west-1`, { env })).outcome).toBe("# zip");
  expect(requests[0].authorization).toMatch(/Credential=handed-in\/\d+\/eu-west-1\//);
  expect((await get(`s3::${url}/bucket/net`, { env })).outcome).toBe("# prefix");
  expect((await get(`s3::${url}/bucket/none.zip`, { env })).outcome).toBe("Could not download module");
});

test.each([
  ["s3.amazonaws.com/b.c/k/m.zip", "us-east-1"],
  ["s3-eu-west-1.amazonaws.com/b.c/k/m.zip", "eu-west-1"],
  ["b.c.s3.eu-west-1.amazonaws.com/k/m.zip", "eu-west-1"],
])("%s is in %s", (address, region) => {
  expect(locateInS3(new URL(`https://${address}`))).toEqual({ bucket: "b.c", key: "k/m.zip", region });
});

test.each([
  ["oci://example.test/a?tag=1&digest=2", "takes either"],
  ["oci://example.test/a?tag=../b", "takes either"],
  ["oci://example.test/a:1", "with no tag"],
  ["hg::ssh://-oProxyCommand=x/a", "A Mercurial source"],
  ["gcs::https://example.test/a", "Write a Cloud Storage source"],
])("%s is refused before any request", async (source, words) => {
  expect((await get(source)).diagnostics[0].detail).toContain(words);
});

test("replacing a linked folder leaves the original alone", async () => {
  const [first, second] = [folder({ "main.tf": "# first" }), folder({ "a.zip": await zip({ "main.tf": "# second" }) })];
  const { place, outcome } = await get(first);
  write(place.directory, calling(join(second, "a.zip")));
  await getModules(place);
  expect([outcome, read(place.dataDirectory, "modules/m/main.tf"), read(first, "main.tf")]).toEqual([
    "# first",
    "# second",
    "# first",
  ]);
  rmSync(join(place.dataDirectory, "modules/m"), { recursive: true });
  await getModules(place);
  expect(existsSync(join(place.dataDirectory, "modules/m/main.tf"))).toBe(true);
});

test("a module is copied only into an empty folder", async () => {
  const source = folder({ "main.tf": "", "part/note.txt": "", ".git/HEAD": "" });
  const place = await workspace();
  expect(errors(await copyModule({ ...place, source: "./none" }))).toEqual(["Module folder not found"]);
  expect(errors(await copyModule({ ...place, source }))).toEqual([]);
  expect(readdirSync(place.directory, { recursive: true }).sort()).toEqual(["main.tf", "part", "part/note.txt"]);
  expect(errors(await copyModule({ ...place, source }))).toEqual(["Folder is not empty"]);
});

test.each([
  [true, "Bearer secret", () => zip({ "main.tf": "# direct" })],
  [false, undefined, () => tarball({ path: "main.tf", text: "# direct" })],
])("with use_registry_credentials = %p a package of any kind is fetched with %p", async (use, authorization, make) => {
  const site = await registry();
  await site.publishModule("net", "1.0.0", {});
  site.routes.set("/v1/modules/acme/net/any/1.0.0/download", { location: "package", use_registry_credentials: use });
  site.routes.set("/v1/modules/acme/net/any/1.0.0/package", await make());
  const home = { ".tofurc": `credentials "${site.host}" { token = "secret" }` };
  expect((await get(`${site.host}/acme/net/any`, { home })).outcome).toBe("# direct");
  expect(site.requests.at(-1).authorization).toBe(authorization);
});

test("a zip may be padded, and name its files in UTF-8 without saying so", async () => {
  const [site, archive] = [await serve(), await zip({ "main.tf": "", "café.txt": "read" })];
  for (let at = 0; (at = archive.indexOf("PK\x01\x02", at + 1)) > 0;) archive[at + 9] &= ~8;
  site.routes.set("/a.zip", Buffer.concat([archive, Buffer.alloc(10_000)]));
  const { place } = await get(`${site.url}/a.zip`);
  expect(read(place.dataDirectory, "modules/m/café.txt")).toBe("read");
});

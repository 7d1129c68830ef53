import { execFile, spawn } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { currentPlatform, installProviders, lockProviders } from "../src/index.js";
import { errors, folder, getModules, needs, read, workspace, write } from "./support/folders.js";
import { identity, serve, sha256, trust, zip } from "./support/servers.js";

const bin = join(process.env.YUBA_PEERS, "bin");
const env = { ...trust, PATH: `${bin}:${process.env.PATH}` };
const run = async (cwd, program, args, more = {}) =>
  (await promisify(execFile)(program, args, { cwd, env: { ...env, HOME: cwd, ...more } })).stdout;

/** Both tools install it, each in a folder of its own, and OpenTofu goes on in ours. */
async function expectModule(source, content, settings = {}) {
  const make = () =>
    workspace({
      ...settings,
      env: { ...env, ...settings.env },
      files: { "main.tf": `module "m" { source = "${source}" }` },
    });
  const [ours, theirs] = [await make(), await make()];
  const tofu = (place, command) => run(place.directory, "tofu", [command], { ...place.env, HOME: place.homeDirectory });
  expect((await getModules(ours)).diagnostics).toEqual([]);
  await Promise.all([tofu(theirs, "get"), tofu(ours, "validate")]);
  expect([ours, theirs].map((place) => read(place.dataDirectory, "modules/m/main.tf"))).toEqual([content, content]);
}

test("hg:: takes the newest revision, or the one named", async () => {
  const repository = folder({ "main.tf": "# one" });
  const hg = (...args) => run(repository, "hg", args, { HGUSER: "test" });
  await hg("init");
  await hg("commit", "-Am", "one");
  write(repository, { "main.tf": "# two" });
  await hg("commit", "-m", "two");
  await expectModule(`hg::file://${repository}`, "# two");
  await expectModule(`hg::file://${repository}?rev=0`, "# one");
});

test("gcs:: takes an archive, or the objects under a prefix", async () => {
  const { routes, host } = await serve({ secure: false });
  const objects = { "a/net.zip": await zip({ "main.tf": "# packed" }), "net/main.tf": "# loose", "net/sub/a.tf": "" };
  routes.set("/storage/v1/b/team/o", (response, { url }) => {
    const query = new URL(url, "http://a").searchParams;
    const names = Object.keys(objects).filter((name) => name.startsWith(query.get("prefix")));
    const at = Number(query.get("pageToken"));
    response.end(JSON.stringify({ items: [{ name: names[at] }], nextPageToken: names[at + 1] && String(at + 1) }));
  });
  for (const [name, content] of Object.entries(objects)) {
    for (const path of ["/storage/v1/b/team/o/", "/team/"]) routes.set(path + encodeURIComponent(name), content);
    routes.set(`/team/${name}`, content);
  }
  const settings = { env: { STORAGE_EMULATOR_HOST: host, GCE_METADATA_HOST: host } };
  await expectModule("gcs::https://www.googleapis.com/storage/v1/team/a/net.zip", "# packed", settings);
  await expectModule("www.googleapis.com/storage/v1/team/net", "# loose", settings);
});

describe("on a registry", () => {
  let server, host, rc, files;
  const oras = (...args) => run(files, "oras", [...args, "--username=me", "--password=hunter2"]);
  beforeAll(async () => {
    files = folder({
      "key.pem": identity.private,
      htpasswd: "me:$2a$04$kUzH6MNCfWywy6H3g9DiGu0SBtNWEy7Ou761Ft4XJF6Ser5YG/7sK\n",
      "config.yml": JSON.stringify({
        version: "0.1",
        storage: { inmemory: {} },
        http: { addr: "127.0.0.1:0", tls: { certificate: trust.SSL_CERT_FILE, key: "key.pem" } },
        auth: { htpasswd: { realm: "test", path: "htpasswd" } },
      }),
    });
    server = spawn("docker-registry", ["serve", "config.yml"], { cwd: files, stdio: ["ignore", "ignore", "pipe"] });
    host = await new Promise((resolve, reject) => {
      server.on("error", reject).on("exit", () => reject(new Error("docker-registry did not start")));
      server.stderr.on("data", (chunk) => String(chunk).replace(/(?<=listening on )127\.0\.0\.1:\d+/, resolve));
    });
    rc = `oci_credentials "${host}" {\n username = "me"\n password = "hunter2"\n}\n`;
  });
  afterAll(() => server.kill("SIGKILL"));

  async function push(reference, type, content) {
    write(files, { "package.zip": await zip(content) });
    await oras(
      "push",
      `--artifact-type=application/vnd.opentofu.${type}`,
      "--export-manifest=manifest.json",
      `${host}/${reference}`,
      "package.zip:archive/zip",
    );
    const manifest = Buffer.from(read(files, "manifest.json"));
    return { digest: `sha256:${sha256(manifest)}`, size: manifest.length };
  }

  test("oci:// takes the tag latest, another tag or a digest", async () => {
    const { digest } = await push("team/net:v1", "modulepkg", { "main.tf": "# one" });
    await push("team/net:latest", "modulepkg", { "main.tf": "# two" });
    for (const [query, content] of [
      ["", "# two"],
      ["?tag=v1", "# one"],
      [`?digest=${digest}`, "# one"],
    ])
      await expectModule(`oci://${host}/team/net${query}`, content, { rc });
  });

  test("an oci_mirror gives the lock file that OpenTofu writes, and more platforms can be locked", async () => {
    const manifests = [];
    for (const name of [currentPlatform(), "plan9_arm"]) {
      const [os, architecture] = name.split("_");
      manifests.push({
        ...(await push(`acme/widget:${name}`, "provider-target", { "terraform-provider-widget": name })),
        mediaType: "application/vnd.oci.image.manifest.v1+json",
        artifactType: "application/vnd.opentofu.provider-target",
        platform: { os, architecture },
      });
    }
    const index = {
      schemaVersion: 2,
      mediaType: "application/vnd.oci.image.index.v1+json",
      artifactType: "application/vnd.opentofu.provider",
      manifests,
    };
    write(files, { "index.json": JSON.stringify(index) });
    await oras("manifest", "push", `${host}/acme/widget:1.0.0,1.2.0`, "index.json");

    const settings = {
      env,
      rc: `${rc}provider_installation {\n oci_mirror {\n repository_template = "${host}/\${namespace}/\${type}"\n include = ["example.test/*/*"]\n}\n}`,
      files: {
        "main.tf": 'terraform {\n required_providers {\n widget = { source = "example.test/acme/widget" }\n}\n}',
      },
    };
    const [ours, theirs] = [
      { ...(await workspace(settings)), ...needs({ "example.test/acme/widget": "" }) },
      await workspace(settings),
    ];
    expect(errors(await installProviders(ours))).toEqual([]);
    await run(theirs.directory, "tofu", ["init"], { HOME: theirs.homeDirectory });
    const locked = ({ directory }) => read(directory, ".terraform.lock.hcl").replace(/^#.*\n/gm, "");
    expect(locked(ours)).toBe(locked(theirs));
    expect(locked(ours)).toContain('"1.2.0"');
    const more = await lockProviders({ ...ours, platforms: ["plan9_arm"], ociMirror: `${host}/{namespace}/{type}` });
    expect([errors(more), locked(ours).match(/"h1:/g).length]).toEqual([[], 2]);
  });
});

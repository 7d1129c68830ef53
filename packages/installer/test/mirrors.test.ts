import { existsSync, readdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { currentPlatform, installProviders, locateProviders } from "../src/index.js";
import { errors, folder, needs, read, workspace, write } from "./support/folders.js";
import { zip } from "./support/servers.js";

const WIDGET = "example.test/acme/widget";
const widget = needs({ [WIDGET]: "" });
const releases = (versions: string[], source = WIDGET) =>
  Object.fromEntries(
    versions.map((v) => [`${source}/${v}/${currentPlatform()}/terraform-provider-widget_v${v}`, `widget ${v}\n`]),
  );
const mirror = (path: string, more = "") => `filesystem_mirror { path = "${path}" ${more} }`;
const using = (...methods: string[]) => workspace({ rc: `provider_installation {\n${methods.join("\n")}\n}` });

test.each([
  ["", "2.0.0"],
  ["~> 1.0", "1.10.0"],
  ["~> 1.0, != 1.10.0", "1.2.0"],
  ["3.0.0-rc1", "3.0.0-rc1"],
  ["> 2.0.0", undefined],
])("%j selects %s", async (constraint, version) => {
  const place = await using(mirror(folder(releases(["1.2.0", "1.10.0", "2.0.0", "3.0.0-rc1"]))));
  const result = await installProviders({ ...place, ...needs({ [WIDGET]: constraint }) });
  expect(result.value.get(WIDGET)?.version).toBe(version);
  expect(errors(result)).toEqual(version ? [] : ["No matching provider version"]);
});

test("a packed and an unpacked package have the hash that OpenTofu gives", async () => {
  const archive = await zip({ "terraform-provider-widget_v1.10.0": "widget 1.10.0\n" }, 0o100644);
  const packed = folder({
    [`example.test/Acme/widget/terraform-provider-widget_1.10.0_${currentPlatform()}.zip`]: archive,
  });
  for (const path of [packed, folder(releases(["1.10.0"]))]) {
    const place = { ...(await using(mirror(path))), ...widget };
    expect((await installProviders(place)).value.get(WIDGET)?.hashes).toEqual([
      "h1:1bV5oglgSaxJ2B651Cv0K0vQlrj5h2qEOTlfXSQ2NMo=",
    ]);
    expect(statSync((await locateProviders(place)).value.providers.get(WIDGET)!.executable).mode & 0o100).toBeTruthy();
  }
});

test("a locked version stays until an upgrade, and an unused entry goes", async () => {
  const path = folder(releases(["1.0.0"]));
  const place = { ...(await using(mirror(path))), ...widget };
  await installProviders(place);
  write(path, releases(["2.0.0"]));
  expect((await installProviders(place)).value.get(WIDGET)?.version).toBe("1.0.0");
  const newer = { ...place, ...needs({ [WIDGET]: ">= 2" }) };
  expect(errors(await installProviders(newer))).toEqual(["Locked version is not allowed"]);
  expect(errors(await locateProviders(newer))).toEqual(["Inconsistent dependency lock file"]);
  expect((await installProviders({ ...newer, upgrade: true })).value.get(WIDGET)?.version).toBe("2.0.0");
  expect((await installProviders({ ...place, skip: new Set([WIDGET]) })).value.size).toBe(1);
  await installProviders({ ...place, ...needs({}) });
  expect(read(place.directory, ".terraform.lock.hcl")).not.toContain("widget");
});

test("a read-only lock file is never written", async () => {
  const place = { ...(await using(mirror(folder(releases(["1.0.0"]))))), ...widget, lockfile: "readonly" as const };
  expect(errors(await installProviders(place))).toEqual(["Lock file lists other providers"]);
  expect(errors(await installProviders({ ...place, upgrade: true }))).toEqual(["Conflicting options"]);
  expect(readdirSync(place.directory)).toEqual([".terraform"]);
});

test("include and exclude choose the mirror", async () => {
  const [old, recent] = [folder(releases(["1.0.0"])), folder(releases(["2.0.0"]))];
  const place = await using(
    mirror(recent, 'exclude = ["example.test/acme/*"]'),
    mirror(recent, 'include = ["acme/*"]'),
    mirror(old),
  );
  expect((await installProviders({ ...place, ...widget })).value.get(WIDGET)?.version).toBe("1.0.0");
});

test("a provider in an implied mirror is not asked of its registry", async () => {
  const place = await workspace();
  write(join(place.homeDirectory, ".terraform.d/plugins"), releases(["1.0.0"]));
  const onRequest = jest.fn(() => Promise.reject(new Error("asked")));
  expect(errors(await installProviders({ ...place, ...widget, onRequest }))).toEqual([]);
  expect(onRequest).not.toHaveBeenCalled();
});

test("plugin folders are remembered until they are reset", async () => {
  const place = { ...(await using(mirror(folder(releases(["2.0.0"]))))), ...widget, upgrade: true };
  write(join(place.directory, "own"), releases(["1.0.0"]));
  const chosen = async (pluginDirectories?: string[]) =>
    (await installProviders({ ...place, pluginDirectories })).value.get(WIDGET)?.version;
  expect([await chosen(["own"]), await chosen(), await chosen([""]), await chosen()]).toEqual([
    "1.0.0",
    "1.0.0",
    "2.0.0",
    "2.0.0",
  ]);
});

test("an override needs neither a release nor a lock, and is never cached", async () => {
  const build = folder({ "terraform-provider-widget": "" });
  const place = { ...(await using(`dev_overrides { "${WIDGET}" = "${build}" }`)), ...widget };
  expect(errors(await installProviders(place))).toEqual([]);
  const { value, diagnostics } = await locateProviders(place);
  expect(value.providers.get(WIDGET)).toEqual({ executable: join(build, "terraform-provider-widget") });
  expect(diagnostics.map(({ code }) => code)).toEqual(["dev-overrides"]);
});

describe("verifying", () => {
  async function installed() {
    const place = { ...(await using(mirror(folder(releases(["1.0.0"]))))), ...widget };
    await installProviders(place);
    return { place, ...(await locateProviders(place)).value.providers.get(WIDGET)! };
  }

  test("an unchanged package is not read again", async () => {
    const { place, cacheKey } = await installed();
    const opening = jest.spyOn(jest.requireActual<typeof import("node:fs/promises")>("node:fs/promises"), "open");
    expect((await locateProviders(place)).value.providers.get(WIDGET)?.cacheKey).toBe(cacheKey);
    expect(opening).not.toHaveBeenCalled();
    write(place.dataDirectory, { "yuba/verified-providers.json": "damaged" });
    expect((await locateProviders(place)).value.providers.get(WIDGET)?.cacheKey).toBe(cacheKey);
    expect(opening).toHaveBeenCalled();
    opening.mockRestore();
  });

  test("a change that keeps the size and the modification time is noticed", async () => {
    const { place, executable } = await installed();
    utimesSync(executable, 1000, 1000);
    expect(errors(await locateProviders(place))).toEqual([]);
    writeFileSync(executable, "WIDGET 1.0.0\n");
    utimesSync(executable, 1000, 1000);
    expect(errors(await locateProviders(place))).toEqual(["Provider does not match the lock file"]);
  });

  test("a package that the lock file does not vouch for is not installed", async () => {
    const { place } = await installed();
    const files = { ".terraform.lock.hcl": read(place.directory, ".terraform.lock.hcl").replace("h1:", "h1:x") };
    const other = { ...(await workspace({ files })), ...widget, cliConfig: place.cliConfig };
    expect(errors(await installProviders(other))).toEqual(["Provider does not match the lock file"]);
    expect(existsSync(join(other.dataDirectory, "providers", WIDGET))).toBe(false);
    expect(errors(await locateProviders(other))).toEqual(["Provider not installed"]);
  });
});

test("a version that Terraform locked carries over", async () => {
  const source = "registry.opentofu.org/hashicorp/widget";
  const place = await using(mirror(folder(releases(["1.0.0", "2.0.0"], source))));
  write(place.directory, {
    ".terraform.lock.hcl":
      'provider "registry.terraform.io/hashicorp/widget" {\n version = "1.0.0"\n hashes = ["h1:x"]\n}',
  });
  const { value } = await installProviders({ ...place, ...needs({ [source]: "" }) });
  expect([...value].map(([name, { version }]) => `${name} ${version}`)).toEqual([`${source} 1.0.0`]);
});

import { join } from "node:path";
import { locate } from "@yuba/diagnostics";
import { loadCliConfig } from "../src/index.js";
import { folder } from "./support/folders.js";

function load(files: Record<string, string>, env = (_home: string) => ({})) {
  const home = folder(files);
  return loadCliConfig({
    directory: "/project",
    dataDirectory: "/project/.terraform",
    homeDirectory: home,
    env: env(home),
  });
}

const token = (host: string, value: string) => `credentials "${host}" { token = "${value}" }`;

test("reads version 1 of HCL, with its quoted keys and commas", async () => {
  const { value, diagnostics } = await load({
    ".tofurc": `
      disable_checkpoint = true // harmless
      provider_installation {
        dev_overrides { "HashiCorp/null" = "bin", "example.test/a/b" = "/b" }
        /* in order */
        filesystem_mirror { path = "mirror" include = ["example.test/*/*", "acme/*",] }
        direct { exclude = ["*/*/*"] download_retry_count = 4 }
      }
      host "Example.test:443" { services = { "modules.v1" = "https://example.test/m/" } }
      credentials_helper "vault" { args = ["-x"] }`,
  });
  expect(diagnostics).toEqual([]);
  expect([...value.devOverrides]).toEqual([
    ["registry.opentofu.org/hashicorp/null", "/project/bin"],
    ["example.test/a/b", "/b"],
  ]);
  expect(value.installation).toEqual([
    {
      kind: "filesystem_mirror",
      location: "/project/mirror",
      include: ["example.test/*/*", "registry.opentofu.org/acme/*"],
      exclude: [],
    },
    { kind: "direct", location: "", include: [], exclude: ["*/*/*"], downloadRetries: 4 },
  ]);
  expect(value.hosts.get("example.test")).toEqual({ "modules.v1": "https://example.test/m/" });
  expect(value.credentialsHelper).toEqual({ name: "vault", args: ["-x"] });
});

test("reads JSON", async () => {
  const methods = [{ network_mirror: [{ url: "https://a/" }, { url: "https://b/" }] }, { direct: {} }];
  const { value } = await load({ ".tofurc": JSON.stringify({ provider_installation: methods }) });
  expect(value.installation?.map(({ location }) => location)).toEqual(["https://a/", "https://b/", ""]);
});

test.each([
  [{ ".tofurc": token("h", "tofu"), ".terraformrc": token("h", "old") }, {}, "tofu"],
  [{ ".terraformrc": token("h", "old"), "x/opentofu/tofurc": token("h", "xdg") }, { XDG_CONFIG_HOME: "x" }, "old"],
  [{ "x/opentofu/tofurc": token("h", "xdg") }, { XDG_CONFIG_HOME: "x" }, "xdg"],
  [{ "x/opentofu/a.tfrc": token("h", "xdg") }, { XDG_CONFIG_HOME: "x" }, "xdg"],
  [{ ".terraform.d/credentials.tfrc.json": '{"credentials":{"H":{"token":"json"}}}' }, {}, "json"],
  [{ named: "", ".terraform.d/a.tfrc": token("h", "folder") }, { TF_CLI_CONFIG_FILE: "named" }, undefined],
])("of the files %j with %j, the token is %s", async (files, paths, expected) => {
  const env = (home: string) =>
    Object.fromEntries(Object.entries<string>(paths).map(([name, path]) => [name, join(home, path)]));
  expect((await load(files, env)).value.credentials.get("h")?.token).toBe(expected);
});

test("the cache's path takes variables, yields to the environment, and must exist", async () => {
  const files = { ".tofurc": 'plugin_cache_dir = "${BASE}/a"', "a/.keep": "", "b/.keep": "" };
  expect((await load(files, (BASE) => ({ BASE }))).value.pluginCache).toMatch(/yuba-installer-.*\/a$/);
  expect((await load(files, (home) => ({ TF_PLUGIN_CACHE_DIR: `${home}/b` }))).value.pluginCache).toMatch(/\/b$/);
  const missing = await load(files, (home) => ({ BASE: `${home}/none` }));
  expect([missing.value.pluginCache, missing.diagnostics[0].summary]).toEqual([undefined, "Plugin cache not found"]);
});

test.each([
  ['credentials "h" {\n token = "SECRET\n}', 2],
  ['credentials "h" {\n token = SECRET\n}', 2],
  ['credentials "https://h" { token = "SECRET" }', 1],
  ["provider_installation {\n carrier_pigeon {}\n}", 2],
  ["provider_installation {\n filesystem_mirror {}\n}", 2],
  ['provider_installation {\n direct { include = ["*/a/b"] }\n}', 2],
  ["provider_installation {}\nprovider_installation {}", 2],
  ["a {", 1],
  [`a = ${"[".repeat(100_000)}`, 1],
])("mistake %# is reported by line, and never quoted", async (text, line) => {
  const [diagnostic] = (await load({ ".tofurc": text })).diagnostics;
  expect(diagnostic).toMatchObject({ severity: "error", summary: "Invalid CLI configuration", hideSource: true });
  expect(locate(diagnostic.subject!).start.line).toBe(line);
  expect(diagnostic.detail).not.toContain("SECRET");
});

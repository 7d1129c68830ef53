import { join } from "node:path";
import { loadCliConfig } from "../src/index.js";
import { errors, folder, getModules, read, workspace } from "./support/folders.js";
import { serve, sha256, trust, zip } from "./support/servers.js";

const BASIC = `Basic ${btoa("me:hunter2")}`;

/** It gives a token for one repository to whoever signs in, and keeps its blobs on another server. */
async function registry() {
  const [site, storage, archive] = [await serve(), await serve(), await zip({ "main.tf": "# packed" })];
  const digest = `sha256:${sha256(archive)}`;
  const manifest = {
    artifactType: "application/vnd.opentofu.modulepkg",
    layers: [{ mediaType: "archive/zip", digest }],
  };
  const challenge = { "www-authenticate": `Bearer realm="${site.url}/token",service="test"` };
  const guarded =
    (answer) =>
    (response, { headers }) =>
      headers.authorization === "Bearer repository:team/net:pull"
        ? answer(response)
        : response.writeHead(401, challenge).end();
  site.routes
    .set("/token", (response, { headers, url }) => {
      const token = new URL(url, site.url).searchParams.get("scope");
      response.writeHead(headers.authorization === BASIC ? 200 : 401).end(JSON.stringify({ token }));
    })
    .set(
      "/v2/team/net/manifests/latest",
      guarded((response) => response.end(JSON.stringify(manifest))),
    )
    .set(
      `/v2/team/net/blobs/${digest}`,
      guarded((response) => response.writeHead(307, { location: `${storage.url}/blob` }).end()),
    );
  storage.routes.set("/blob", archive);
  const rc = `oci_credentials "${site.host}/team" { username = "me", password = "hunter2" }`;
  const get = async (settings = { rc }) => {
    const files = { "main.tf": `module "m" { source = "oci://${site.host}/team/net" }` };
    const place = await workspace({ ...settings, env: { ...trust, ...settings.env }, files });
    return { place, found: errors(await getModules(place)) };
  };
  return { site, storage, get };
}

test("a token is fetched for the repository, and does not follow a redirect", async () => {
  const { storage, get } = await registry();
  const { place, found } = await get();
  expect([found, read(place.dataDirectory, "modules/m/main.tf")]).toEqual([[], "# packed"]);
  expect(storage.requests).toEqual([{ path: "/blob", url: "/blob", authorization: undefined }]);
});

test("a server that a redirect led to cannot ask for the credentials", async () => {
  const { site, storage, get } = await registry();
  const challenge = { "www-authenticate": `Bearer realm="${storage.url}/token"` };
  site.routes.set("/v2/team/net/manifests/latest", (response) =>
    response.writeHead(307, { location: storage.url }).end(),
  );
  storage.routes.set("/", (response) => response.writeHead(401, challenge).end());
  expect((await get()).found).toEqual(["Access denied"]);
  expect(storage.requests.map(({ path, authorization }) => [path, authorization])).toEqual([["/", undefined]]);
});

test("Docker's files and helpers sign in, and the closest scope wins", async () => {
  const { site, get } = await registry();
  const docker = (json) => ({ ".docker/config.json": JSON.stringify(json) });
  const auths = { [site.host]: { auth: btoa("me:wrong") }, [`${site.host}/team`]: { auth: btoa("me:hunter2") } };
  expect((await get({ home: docker({ auths }) })).found).toEqual([]);
  const rc = "oci_default_credentials { discover_ambient_credentials = false }";
  expect((await get({ rc, home: docker({ auths }) })).found).toEqual(["Access denied"]);
  const PATH = folder({ "docker-credential-test": `#!/bin/sh\necho '{"Username":"me","Secret":"hunter2"}'` });
  expect((await get({ home: docker({ credsStore: "test" }), env: { PATH } })).found).toEqual([]);
});

test("a blob with another digest is refused", async () => {
  const { storage, get } = await registry();
  storage.routes.set("/blob", await zip({ "main.tf": "# other" }));
  expect((await get()).found).toEqual(["Artifact is corrupt"]);
});

test.each([
  ['oci_credentials "a.test" { username = "me" }', "Give one of"],
  ['provider_installation { oci_mirror { repository_template = "a.test/${type}", include = ["a/*"] } }', undefined],
  [
    'provider_installation { oci_mirror { repository_template = "a.test/${type}", include = ["*/*"] } }',
    "${namespace}",
  ],
])("%s gives %s", async (rc, words) => {
  const directory = folder({ rc });
  const { diagnostics } = await loadCliConfig({ directory, env: { TF_CLI_CONFIG_FILE: join(directory, "rc") } });
  expect(diagnostics.map(({ detail }) => detail)).toEqual(words ? [expect.stringContaining(words)] : []);
});

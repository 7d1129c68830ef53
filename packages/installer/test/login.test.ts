import { createHash } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { installProviders, loadCliConfig, login, logout } from "../src/index.js";
import { errors, needs, read, workspace } from "./support/folders.js";
import { serve, trust } from "./support/servers.js";

const FILE = ".terraform.d/credentials.tfrc.json";

/** A host that gives a token only for the right code and proof, and a browser that answers its page. */
async function setUp(settings: Parameters<typeof workspace>[0] = {}, answer = "code=granted") {
  const site = await serve();
  let asked = new URLSearchParams();
  site.routes.set("/.well-known/terraform.json", {
    "login.v1": { client: "cli", authz: "/authorize", token: "/token" },
  });
  site.routes.set("/token", async (response, request) => {
    const form = new URLSearchParams(await text(request));
    const proof = createHash("sha256").update(form.get("code_verifier")!).digest("base64url");
    const valid = proof === asked.get("code_challenge") && form.get("code") === "granted";
    response.writeHead(valid ? 200 : 400).end('{"access_token":"issued"}');
  });
  const openBrowser = async (url: string) => {
    asked = new URL(url).searchParams;
    const back = asked.get("redirect_uri")!.replace("localhost", "127.0.0.1");
    expect((await fetch(`${back}?state=other&code=other`)).status).toBe(400);
    await fetch(`${back}?state=${asked.get("state")}&${answer}`);
  };
  return { site, options: { ...(await workspace({ env: trust, ...settings })), hostname: site.host, openBrowser } };
}

test("login stores a private token beside the others, and logout removes only that", async () => {
  const others = { credentials: { "other.test": { token: "kept" } } };
  const { site, options } = await setUp({ home: { [FILE]: JSON.stringify(others) } });
  const path = join(options.homeDirectory, FILE);
  expect(await login(options)).toEqual({ value: { kind: "file", name: path }, diagnostics: [] });
  expect(statSync(path).mode & 0o777).toBe(0o600);
  const { value: cliConfig } = await loadCliConfig(options);
  expect(cliConfig.credentials.get(site.host)?.token).toBe("issued");
  expect((await logout({ ...options, cliConfig })).value?.name).toBe(path);
  expect(JSON.parse(read(path))).toEqual(others);
  expect(await logout(options)).toEqual({ value: undefined, diagnostics: [] });
});

test("a refusal, a change of mind and an interrupt store nothing", async () => {
  const { options } = await setUp({}, "error=access_denied");
  const controller = new AbortController();
  expect(errors(await login(options))).toEqual(["Login refused"]);
  expect(errors(await login({ ...options, confirm: async () => false }))).toEqual(["Login cancelled"]);
  expect(errors(await login({ ...options, signal: controller.signal, openBrowser: () => controller.abort() }))).toEqual(
    ["Interrupted"],
  );
  expect(existsSync(join(options.homeDirectory, FILE))).toBe(false);
});

test("a token in the user's own file is not touched", async () => {
  const place = await workspace({ rc: 'credentials "a.test" { token = "x" }' });
  expect(errors(await logout({ ...place, hostname: "A.test" }))).toEqual(["Credentials are set by hand"]);
});

test("a pasted token is checked before it is stored", async () => {
  const { site, options } = await setUp();
  site.routes.set("/.well-known/terraform.json", { "tfe.v2": "/api/v2/" });
  site.routes.set("/api/v2/account/details", (response, { headers }) =>
    response.writeHead(headers.authorization === "Bearer right" ? 200 : 401).end(),
  );
  const pasting = (token: string) => login({ ...options, openBrowser: () => undefined, askToken: async () => token });
  expect(errors(await login(options))).toEqual(["Host does not support login"]);
  expect([errors(await pasting("wrong")), errors(await pasting("right\n"))]).toEqual([["Access denied"], []]);
});

test("a credentials helper stores, gives and forgets", async () => {
  const script = '#!/bin/sh\ncase $2 in store) cat > "$1";; get) cat "$1" || echo {};; forget) rm "$1";; esac';
  const home = { ".terraform.d/plugins/terraform-credentials-box_v1.0.0": script };
  const { site, options } = await setUp({ home, rc: 'credentials_helper "box" { args = ["kept"] }' });
  expect((await login(options)).value).toEqual({ kind: "helper", name: "box" });
  await installProviders({ ...options, ...needs({ [`${site.host}/acme/widget`]: "" }) });
  expect(site.requests.at(-1)?.authorization).toBe("Bearer issued");
  await logout(options);
  expect(existsSync(join(options.directory, "kept"))).toBe(false);
});

import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import { emptyValue } from "@yuba/providers";
import { writeTestProvider } from "@yuba/test-provider";
import { buildSync } from "esbuild";
import { Channel } from "../src/channel.js";
import { parseReattachedProviders, reattachedFactory } from "../src/index.js";
import { parseHandshake } from "../src/process/handshake.js";
import { createCertificate } from "../src/wire/certificate.js";
import { MAGIC_COOKIE, methodPath } from "../src/wire/methods.js";
import { eventually, factoryOf, folder, linesOf } from "./support.js";

const executable = writeTestProvider(folder());

function script(body, mode = 0o755) {
  const path = join(folder(), "terraform-provider-broken");
  writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode });
  return path;
}

function isRunning(pid) {
  try {
    // One that nobody has reaped yet can still be signalled.
    return process.kill(Number(pid), 0) && !(existsSync("/proc") && readFileSync(`/proc/${pid}/stat`).includes(") Z "));
  } catch {
    return false;
  }
}

test.each([
  ["exits", () => script("echo no licence >&2; exit 3"), /exited with status 3[^]*no licence/],
  ["prints garbage", () => script("printf 'not|a \\033 handshake\\n'; sleep 600"), /printed "not\|a \? handshake"/],
  ["prints without end", () => script("yes | tr -d '\\n'"), /printed "yyy/],
  ["speaks another protocol", () => script("echo '1|4|unix|/none|netrpc'; sleep 600"), /protocol 4/],
  ["offers no certificate", () => script("echo '1|5|unix|/none|grpc|'; sleep 600"), /mutual TLS/],
  ["is not executable", () => script("", 0o644), /is not executable/],
  ["is absent", () => join(folder(), "absent"), /does not exist/],
])("a provider that %s is named, and leaves nothing behind", async (_, make, reason) => {
  const TMPDIR = folder();
  const provider = factoryOf(make(), { env: { TMPDIR } })();
  await expect(provider.schema()).rejects.toThrow(reason);
  expect((await provider.read({ type: "x" })).diagnostics[0].detail).toMatch(/example\.test\/yuba\/test did not start/);
  expect(readdirSync(TMPDIR)).toEqual([]);
});

test("a provider that hangs at its start is given up on", async () => {
  const provider = factoryOf(script("sleep 600"), { startTimeoutMs: 200 })();
  await expect(provider.schema()).rejects.toThrow(/not ready after 0.2 seconds/);
});

test("a provider has a minute to start", async () => {
  jest.useFakeTimers({ doNotFake: ["setImmediate", "nextTick"] });
  let failure;
  const failed = factoryOf(script("sleep 600"))()
    .schema()
    .catch((cause) => (failure = cause.message));
  jest.advanceTimersByTime(60_200);
  jest.useRealTimers();
  await failed;
  expect(failure).toContain("not ready after 60 seconds (timeout while waiting for plugin to start)");
});

test("a missing temporary folder is named", async () => {
  const provider = factoryOf(executable, { env: { TMPDIR: "/absent/folder" } })();
  await expect(provider.schema()).rejects.toThrow(/\/absent\/folder \(ENOENT\)\. Set TMPDIR/);
});

test("logs are off unless asked for, and closing ends the process and removes its socket", async () => {
  const quiet = factoryOf(script('echo "$TF_LOG_SDK $TF_LOG_PROVIDER_MY_CLOUD" >&2'), { name: "a.test/b/my-cloud" });
  await expect(quiet().schema()).rejects.toThrow(/off off/);

  const [TMPDIR, lines] = [folder(), []];
  const provider = factoryOf(executable, { env: { TMPDIR }, log: (line) => lines.push(line) })();
  await provider.configure(emptyValue((await provider.schema()).provider));
  const pid = /process (\d+)/.exec(lines[0])[1];
  expect([isRunning(pid), readdirSync(TMPDIR).length]).toEqual([true, 1]);
  await provider.close();
  expect([isRunning(pid), readdirSync(TMPDIR)]).toEqual([false, []]);
});

test.each([
  ["alone", 1],
  ["with its group", -1],
])("no provider outlives an owner that is killed %s", async (_, sign) => {
  const [TMPDIR, outfile] = [folder(), join(folder(), "owner.js")];
  const entryPoints = [join(__dirname, "fixtures/owner.ts")];
  buildSync({ entryPoints, outfile, bundle: true, platform: "node", conditions: ["@yuba/source"] });
  const owner = spawn(process.execPath, [outfile, executable], { env: { TMPDIR }, detached: true });
  let printed = "";
  owner.stdout.on("data", (chunk) => (printed += chunk));
  await eventually(() => printed.includes("ready"));
  const pids = Array.from(printed.matchAll(/process (\d+)/g), ([, pid]) => pid);
  expect([pids.length, pids.filter(isRunning).length]).toEqual([3, 2]);
  process.kill(sign * owner.pid, "SIGKILL");
  await eventually(() => !pids.some(isRunning) && readdirSync(TMPDIR).length === 0);
});

/** The test provider, started by the test itself. */
async function withRunning(env, use) {
  const child = spawn(executable, { env: { ...MAGIC_COOKIE, TMPDIR: folder(), ...env } });
  try {
    await use(String(await once(child.stdout, "data")), child);
  } finally {
    child.kill();
  }
}

test("each end trusts only the other's certificate", async () => {
  const [own, stranger] = [createCertificate(), createCertificate()];
  await withRunning({ PLUGIN_CLIENT_CERT: own.certificate }, async (line) => {
    const endpoint = parseHandshake(line);
    async function answers(server, client) {
      const channel = new Channel({ ...endpoint, certificate: server.certificate }, client);
      const answer = await channel.call(methodPath(6, "StopProvider"), Buffer.alloc(0)).catch(() => undefined);
      channel.close();
      return answer !== undefined;
    }
    const outcomes = [await answers(endpoint, own), await answers(endpoint, stranger), await answers(stranger, own)];
    expect(outcomes).toEqual([true, false, false]);
  });
});

test("a call that a provider does not implement is reported as that", async () => {
  const server = new Server();
  const port = await promisify(server.bindAsync).call(server, "127.0.0.1:0", ServerCredentials.createInsecure());
  const provider = reattachedFactory({
    name: "a.test/b/c",
    protocol: 6,
    network: "tcp",
    address: `127.0.0.1:${port}`,
  })();
  const { diagnostics } = await provider.read({ type: "x" });
  await provider.close();
  server.forceShutdown();
  expect(diagnostics).toMatchObject([{ code: "provider-call-unsupported" }]);
});

test("a reattached provider is used and left running", async () => {
  await withRunning({}, async (line) => {
    const entry = { Protocol: "grpc", ProtocolVersion: 6, Addr: { Network: "unix", String: line.split("|")[3] } };
    const { value } = parseReattachedProviders(JSON.stringify({ "yuba/test": entry }));
    const factory = reattachedFactory(value.get("registry.opentofu.org/yuba/test"));
    for (const provider of [factory(), factory()]) {
      expect(await provider.configure(emptyValue((await provider.schema()).provider))).toEqual({ diagnostics: [] });
      await provider.close();
    }
  });
});

test.each(["{", "[]", '{"a b":{}}', '{"a/b":{"Addr":{"Network":"udp"}}}', '{"a/b":{"ProtocolVersion":4}}'])(
  "TF_REATTACH_PROVIDERS=%s is refused",
  (json) => expect(parseReattachedProviders(json).diagnostics).toHaveLength(1),
);

describe("the schema", () => {
  function counted(env = {}) {
    const [schemaCache, log] = [{ directory: folder(), key: "one" }, join(folder(), "log")];
    const factory = (key = "one") =>
      factoryOf(executable, { schemaCache: { ...schemaCache, key }, env: { TEST_PROVIDER_LOG: log, ...env } });
    return { schemaCache, factory, asked: () => linesOf(log).length };
  }

  test("is asked for once, and then comes from the cache without the process", async () => {
    const { schemaCache, factory, asked } = counted();
    const first = factory();
    const [a, b] = await Promise.all([first().schema(), first().schema()]);
    expect([a === b, a.cached, asked()]).toEqual([true, false, 1]);
    const cached = await factoryOf(script("sleep 600"), { schemaCache })().schema();
    expect([cached.cached, cached.resource("managed", "test_file")]).toEqual([
      true,
      a.resource("managed", "test_file"),
    ]);

    const later = factory()();
    await later.validateConfig(emptyValue(a.provider));
    expect(asked()).toBe(1);
    expect([(await later.schema({ live: true })).cached, (await later.schema()).cached, asked()]).toEqual([
      false,
      false,
      2,
    ]);
    expect((await factory("another binary")().schema()).cached).toBe(false);
  });

  test("is still asked of each process of a provider that needs it", async () => {
    const { factory, asked } = counted({ TEST_PROVIDER_MUST_ASK: "1" });
    const config = emptyValue((await factory()().schema()).provider);
    const provider = factory()();
    await Promise.all([provider.validateConfig(config), provider.validateConfig(config)]);
    await provider.validateConfig(config);
    expect(asked()).toBe(2);
  });

  test("is fetched by another provider when the one that was asked is closed", async () => {
    const factory = factoryOf(executable);
    const [closed, other] = [factory(), factory()];
    const outcomes = Promise.allSettled([closed.schema(), other.schema()]);
    await closed.close();
    expect((await outcomes).map(({ status }) => status)).toEqual(["rejected", "fulfilled"]);
  });

  test("is cached again when the cache is damaged", async () => {
    const { schemaCache, factory } = counted();
    await factory()().schema();
    const path = join(schemaCache.directory, readdirSync(schemaCache.directory)[0]);
    writeFileSync(path, readFileSync(path, "latin1").replace("password", "passw0rd"), "latin1");
    expect([(await factory()().schema()).cached, (await factory()().schema()).cached]).toEqual([false, true]);
  });

  test("is read from a cache of format 1", async () => {
    const { schemaCache, factory } = counted();
    await factory()().schema();
    const path = join(schemaCache.directory, readdirSync(schemaCache.directory)[0]);
    copyFileSync(join(__dirname, "fixtures/format-1.schema"), path);
    const schema = await factory()().schema();
    expect([schema.cached, schema.resourceTypes("managed")]).toEqual([true, ["test_file"]]);
  });
});

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { SOURCE, writeTestMirror } from "@yuba/test-provider";
import { project, scratch, until } from "./harness.js";

const home = scratch();
let cliConfig;

beforeAll(async () => {
  execFileSync(process.execPath, [join(__dirname, "../../../tooling/scripts/bundle.mjs"), "--out", home]);
  cliConfig = await writeTestMirror(scratch(), { protocol: 6 });
});

const file = (name, more = "") =>
  `resource "test_file" "${name}" {\n path = "${name}.txt"\n content = "${name}"\n ${more}\n}\n`;

/** The real command, in a process of its own, with the test provider installed. */
async function installed(resources) {
  const made = project({
    "main.tf": `terraform {\n required_providers {\n test = { source = "${SOURCE}" }\n }\n}\nprovider "test" { directory = "." }\n${resources}`,
  });
  const start = (line, env = {}, nodeFlags = []) => {
    const child = spawn(process.execPath, [...nodeFlags, join(home, "bin/yuba.js"), ...line.split(" ")], {
      cwd: made.directory,
      env: { PATH: process.env.PATH, HOME: made.home, TF_CLI_CONFIG_FILE: cliConfig, ...env },
    });
    const seen = { out: "", err: "" };
    child.stdout.on("data", (chunk) => (seen.out += chunk));
    child.stderr.on("data", (chunk) => (seen.err += chunk));
    return { child, seen, done: once(child, "close").then(([code]) => ({ code, ...seen })) };
  };
  const yuba = (...args) => start(...args).done;
  expect(await yuba("init")).toMatchObject({ code: 0, err: "" });
  return { ...made, start, yuba };
}

test("a provider's objects are created, repaired and destroyed over gRPC", async () => {
  const { yuba, read, write, has } = await installed(file("a") + file("b", "depends_on = [test_file.a]"));
  expect((await yuba("apply -auto-approve")).out).toContain("2 added");
  write("a.txt", "tampered");
  expect((await yuba("plan -detailed-exitcode -out=saved.plan")).code).toBe(2);
  expect((await yuba("apply saved.plan")).out).toContain("1 changed");
  expect(read("a.txt")).toBe("a");
  expect(
    JSON.parse((await yuba("providers schema -json")).out).provider_schemas[SOURCE].resource_schemas,
  ).toHaveProperty("test_file");
  expect((await yuba("version")).out).toContain(`+ provider ${SOURCE} v`);
  expect([(await yuba("destroy -auto-approve")).code, has("a.txt")]).toEqual([0, false]);
});

const SLOW =
  file("a") +
  file("slow", "delay_ms = 50000\n depends_on = [test_file.a]") +
  file("never", "depends_on = [test_file.slow]");

test.each(["SIGINT", "SIGTERM", "SIGHUP"])("%s stops an apply, which saves and unlocks", async (signal) => {
  const { start, yuba, has } = await installed(SLOW);
  const { child, seen, done } = start("apply -auto-approve");
  await until(() => seen.out.includes("test_file.slow: Creating"));
  child.kill(signal);
  expect(await done).toMatchObject({ code: 1, err: expect.stringContaining("Error") });
  expect([has("never.txt"), has(".terraform.tfstate.lock.info")]).toEqual([false, false]);
  expect(await yuba("state list")).toMatchObject({ out: expect.stringContaining("test_file.a\n"), err: "" });
});

test("an uncaught bug prints no stack trace, and the state is saved", async () => {
  const { start, write, read } = await installed(SLOW);
  write("bug.cjs", 'process.on("SIGUSR2", () => { throw new TypeError("a planted bug"); });');
  const { child, seen, done } = start("apply -auto-approve", {}, ["--require", "./bug.cjs"]);
  await until(() => seen.out.includes("test_file.slow: Creating"));
  child.kill("SIGUSR2");
  const { code, err } = await done;
  expect([code, /a\s+planted\s+bug/.test(err), /^\s+at /m.test(err)]).toEqual([1, true, false]);
  expect(read("terraform.tfstate")).toContain("a.txt");
});

test("a closed standard output does not stop an apply", async () => {
  const { start, has } = await installed(file("a") + file("b", "depends_on = [test_file.a]"));
  const { child, done } = start("apply -auto-approve");
  child.stdout.destroy();
  expect([(await done).code, has("b.txt")]).toEqual([0, true]);
});

describe("tracing", () => {
  test("spans nest as the work does, under the caller's trace", async () => {
    const { yuba } = await installed(
      ["a", "b", "c"].map((name) => file(name, 'password = "hunter2"')).join("") +
        'resource "terraform_data" "d" {\nprovisioner "local-exec" { command = "echo $TRACEPARENT" }\n}',
    );
    const bodies = [];
    const collector = createServer(async (request, response) => {
      bodies.push(Buffer.concat(await request.toArray()).toString());
      response.end("{}");
    }).listen(0, "127.0.0.1");
    await once(collector, "listening");
    const traceId = "ab".repeat(16);
    const env = {
      OTEL_TRACES_EXPORTER: "otlp",
      OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}`,
    };
    const result = await yuba("apply -auto-approve -parallelism=1", {
      ...env,
      OTEL_EXPORTER_OTLP_PROTOCOL: "http/json",
      TRACEPARENT: `00-${traceId}-${"cd".repeat(8)}-01`,
    });
    const spans = bodies.splice(0).flatMap((body) => JSON.parse(body).resourceSpans[0].scopeSpans[0].spans);
    await yuba("validate", env);
    collector.close();

    expect(result).toMatchObject({ code: 0, err: "" });
    const pathOf = (span) =>
      span ? [...pathOf(spans.find(({ spanId }) => spanId === span.parentSpanId)), span.name] : [];
    const paths = spans.map((span) => pathOf(span).join(" > "));
    expect(paths.filter((path) => path.endsWith("ApplyResourceChange"))).toEqual(
      Array(3).fill("yuba apply > Apply > Resource instance > ApplyResourceChange"),
    );
    expect(result.out).toContain(`00-${traceId}-${spans.find(({ name }) => name === "local-exec").spanId}-01`);
    expect(paths).toContain("yuba apply > Validate > GetProviderSchema");
    expect(new Set(spans.map((span) => span.traceId))).toEqual(new Set([traceId]));
    expect(JSON.stringify(spans)).not.toContain("hunter2");
    expect(bodies.join()).toContain("yuba validate");
  });

  test("nothing of it is loaded when it is off", async () => {
    const { yuba, write } = await installed(file("a"));
    write("loaded.cjs", 'process.on("exit", () => console.error(Object.keys(require.cache).join("\\n")));');
    const loads = async (env) => (await yuba("plan", env, ["--require", "./loaded.cjs"])).err.includes("opentelemetry");
    expect([
      await loads({}),
      await loads({ OTEL_TRACES_EXPORTER: "otlp", OTEL_EXPORTER_OTLP_PROTOCOL: "none" }),
    ]).toEqual([false, true]);
  });
});

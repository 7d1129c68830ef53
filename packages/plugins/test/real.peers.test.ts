import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { blockType } from "@yuba/providers";
import { formatPath, nullValue, objectValue, stringValue, toPlain } from "@yuba/values";
import { factoryOf, folder, valueOf } from "./support.js";

async function start(source, settings = {}) {
  const home = join(process.env.YUBA_PEERS, "mirror/registry.opentofu.org", source);
  const binary = readdirSync(home, { recursive: true }).find((name) => name.includes("terraform-provider-"));
  const options = { name: source, schemaCache: { directory: folder(), key: source } };
  // The provider under test has its schema from the cache, as on every run but the first.
  await factoryOf(join(home, binary), options)().schema();
  const provider = factoryOf(join(home, binary), options)();
  const schema = await provider.schema();
  expect((await provider.configure(valueOf(schema.provider, settings))).diagnostics).toEqual([]);
  return { provider, schema };
}

async function create({ provider, schema }, type, plain) {
  const { block } = schema.resource("managed", type);
  const [config, prior] = [valueOf(block, plain), nullValue(blockType(block))];
  expect((await provider.validateResource({ mode: "managed", type, config })).diagnostics).toEqual([]);
  const planned = await provider.plan({ type, prior, config, next: config });
  const made = await provider.apply({ type, prior, config, next: planned.value, private: planned.private });
  expect([...planned.diagnostics, ...made.diagnostics]).toEqual([]);
  return made.value;
}

test("null: creating, replacing and upgrading", async () => {
  const [running, type] = [await start("hashicorp/null"), "null_resource"];
  const prior = await create(running, type, { triggers: { a: "1" } });
  expect(toPlain(prior).id).toMatch(/^\d+$/);
  const config = valueOf(running.schema.resource("managed", type).block, { triggers: { a: "2" } });
  const next = objectValue(new Map(config.entries).set("id", prior.entries.get("id")));
  expect((await running.provider.plan({ type, prior, config, next })).requiresReplace.map(formatPath)).toEqual([
    ".triggers",
  ]);
  const upgraded = await running.provider.upgrade({ type, stored: { version: 0, json: '{"id":"7"}' } });
  expect(toPlain(upgraded.value)).toEqual({ id: "7", triggers: null });
});

test("time: functions, imports and diagnostics with paths", async () => {
  const { provider, schema } = await start("hashicorp/time");
  const parse = (text) => provider.call({ name: "rfc3339_parse", arguments: [stringValue(text)] });
  expect(toPlain((await parse("2020-02-29T00:00:00Z")).value)).toMatchObject({ year: 2020, year_day: 60 });
  expect(await parse("soon")).toMatchObject({ argument: 0 });
  expect((await provider.functions()).has("rfc3339_parse")).toBe(true);
  const { objects } = await provider.import({ type: "time_static", id: "2020-02-29T00:00:00Z" });
  expect(toPlain(objects[0].value).unix).toBe(1582934400);
  const config = valueOf(schema.resource("managed", "time_sleep").block, { create_duration: "long" });
  const { diagnostics } = await provider.validateResource({ mode: "managed", type: "time_sleep", config });
  expect(formatPath(diagnostics[0].path)).toBe(".create_duration");
});

test("random: an ephemeral resource", async () => {
  const { provider, schema } = await start("hashicorp/random");
  const config = valueOf(schema.resource("ephemeral", "random_password").block, { length: 12 });
  const opened = await provider.open({ type: "random_password", config });
  expect(toPlain(opened.value).result).toHaveLength(12);
  expect((await provider.release({ type: "random_password", private: opened.private })).diagnostics).toEqual([]);
});

test("restapi: protocol 6, with more printed than a pipe holds", async () => {
  const padding = "x".repeat(200_000);
  const server = createServer((_, response) => response.end(JSON.stringify({ id: "made", padding })));
  await once(server.listen(0, "127.0.0.1"), "listening");
  try {
    const settings = { uri: `http://127.0.0.1:${server.address().port}`, write_returns_object: true, debug: true };
    const running = await start("mastercard/restapi", settings);
    const made = await create(running, "restapi_object", { path: "/objects", data: "{}", debug: true });
    expect(toPlain(made).id).toBe("made");
  } finally {
    server.close().closeAllConnections();
  }
});

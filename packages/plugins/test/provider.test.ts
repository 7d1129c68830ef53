import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { blockType } from "@yuba/providers";
import { writeTestProvider } from "@yuba/test-provider";
import { formatPath, mark, nullValue, objectValue, stringType, stringValue, toPlain, unknownValue } from "@yuba/values";
import { factoryOf, folder, linesOf, valueOf } from "./support.js";

const type = "test_file";

describe.each([5, 6])("protocol %d", (protocol) => {
  const executable = writeTestProvider(folder(), { protocol });

  async function start({ allowDeferral = false, ...options } = {}) {
    const [directory, provider] = [folder(), factoryOf(executable, options)()];
    const schema = await provider.schema();
    const settings = valueOf(schema.provider, { directory, log: join(directory, "log") });
    expect(await provider.validateConfig(settings)).toEqual({ diagnostics: [] });
    expect(await provider.configure(settings, { allowDeferral })).toEqual({ diagnostics: [] });
    const { block } = schema.resource("managed", type);
    const none = nullValue(blockType(block));
    const file = (plain) => valueOf(block, plain);
    const creation = (plain) => ({ type, prior: none, config: file(plain), next: file(plain) });
    return { provider, schema, directory, none, file, creation };
  }

  test("the schema arrives whole", async () => {
    const { schema } = await start();
    const { version, block } = schema.resource("managed", type);
    expect(schema.resource("managed", type).block).toBe(block);
    expect([version, schema.resourceTypes("ephemeral"), schema.resource("data", "x")]).toEqual([
      1,
      ["test_token"],
      undefined,
    ]);
    expect(block.attributes.get("token")).toMatchObject({ writeOnly: true, optional: true, type: stringType });
    expect(block.attributes.get("owner").nested?.nesting).toBe(protocol === 6 ? "single" : undefined);
    expect(block.blocks.get("label")).toMatchObject({ nesting: "set", maxItems: 3 });
    expect(schema.functions.get("join").variadic.name).toBe("words");
  });

  test("an object is planned, created, read, replaced and deleted", async () => {
    const calls = [];
    const onCall = (method, run) => (calls.push(method), run());
    const { provider, directory, none, file, creation } = await start({ onCall });
    const content = "é".repeat(3_000_000);
    const request = creation({ path: "a", content, label: [{ name: "x" }], owner: { name: "me" } });
    const planned = await provider.plan(request);
    expect([planned.value.entries.get("id").kind, Buffer.from(planned.private).toString()]).toEqual([
      "unknown",
      "planned",
    ]);
    const made = await provider.apply({ ...request, next: planned.value });
    expect(toPlain(made.value)).toMatchObject({ id: "a", size: 6_000_000, owner: { name: "me" } });
    expect(readFileSync(join(directory, "a"), "utf8") === content).toBe(true);
    expect((await provider.refresh({ type, prior: made.value, private: made.private })).private).toEqual(made.private);

    const moved = await provider.plan({ ...creation({ path: "b" }), prior: made.value });
    expect(moved.requiresReplace.map(formatPath)).toEqual([".path"]);
    const deletion = { type, prior: made.value, config: none, next: none, private: made.private };
    expect(await provider.plan(deletion)).toMatchObject({ value: { kind: "null" }, private: made.private });
    await provider.apply(deletion);
    expect(existsSync(join(directory, "a"))).toBe(false);
    expect((await provider.refresh({ type, prior: file({ path: "a" }) })).value.kind).toBe("null");
    // This provider does not ask to plan deletes.
    expect(calls.filter((method) => method === "PlanResourceChange")).toHaveLength(2);
  });

  test("settings are sent to be validated again only if they differ", async () => {
    const calls = [];
    const provider = factoryOf(executable, { onCall: (method, run) => (calls.push(method), run()) })();
    const schema = await provider.schema();
    for (const directory of ["a", "a", "b"]) await provider.validateConfig(valueOf(schema.provider, { directory }));
    expect(calls).toEqual(["GetProviderSchema", "ValidateProviderConfig", "ValidateProviderConfig"]);
  });

  test("objects are upgraded and imported", async () => {
    const { provider } = await start();
    const upgraded = await provider.upgrade({ type, stored: { version: 0, json: '{"path":"a","text":"old"}' } });
    expect(toPlain(upgraded.value).content).toBe("old");
    const { objects } = await provider.import({ type, id: "found" });
    expect(objects.map(({ value }) => toPlain(value).path)).toEqual(["found"]);
    expect(await provider.identityType(type)).toBeUndefined();
  });

  test("mistakes come back as diagnostics", async () => {
    const { provider, schema, file } = await start();
    const validate = (config, name = type) => provider.validateResource({ mode: "managed", type: name, config });
    expect((await validate(file({ path: "a", token: "t" }))).diagnostics).toEqual([]);
    const answers = [
      await validate(file({ path: "" })),
      await provider.read({ type, config: valueOf(schema.resource("data", type).block, { path: "absent" }) }),
      await validate(file({ path: "a" }), "test_other"),
      await validate(mark(file({ path: "a" }), "sensitive")),
      await provider.move({ type, fromProvider: "x", fromType: "y", stored: { version: 0, json: "{}" } }),
    ];
    expect(answers.map(({ diagnostics: [{ summary, path = [] }] }) => summary + formatPath(path))).toEqual([
      "Empty path.path",
      "No such file.path",
      "Unknown resource type",
      "Invalid exchange with a provider",
      "Unsupported move",
    ]);
  });

  test.each([
    [true, "resource_config_unknown"],
    [false, undefined],
  ])("with deferral %p, an unknown path is deferred as %p", async (allowDeferral, reason) => {
    const { provider, creation } = await start({ allowDeferral });
    const request = creation({ path: "a" });
    const next = objectValue(new Map(request.next.entries).set("path", unknownValue(stringType)));
    expect((await provider.plan({ ...request, next })).deferred).toBe(reason);
  });

  test("an ephemeral resource is opened, renewed and closed", async () => {
    const { provider, schema, directory } = await start();
    const config = valueOf(schema.resource("ephemeral", "test_token").block, { name: "t", renew_ms: 3_600_000 });
    const opened = await provider.open({ type: "test_token", config });
    expect(toPlain(opened.value).value).toBe("token-for-t");
    expect(Math.round((opened.renewAt - Date.now()) / 600_000)).toBe(6);
    const renewed = await provider.renew({ type: "test_token", private: opened.private });
    await provider.release({ type: "test_token", private: renewed.private });
    expect(linesOf(join(directory, "log"))).toEqual(["configure", "open t", "renew t", "close t"]);
  });

  test("functions are called", async () => {
    const { provider } = await start();
    const join = (...values) => provider.call({ name: "join", arguments: values });
    expect(await join(...["-", "a", "b"].map(stringValue))).toEqual({ value: stringValue("a-b") });
    expect(await join(stringValue(""))).toEqual({ error: "the separator is empty", argument: 0 });
    expect(await join(stringValue("-"), nullValue())).toMatchObject({ argument: 1 });
    expect(await join(unknownValue(stringType))).toEqual({ value: unknownValue(stringType) });
    expect([...(await provider.functions()).keys()]).toEqual(["join"]);
  });

  test("a call in flight still answers after a stop", async () => {
    const { provider, creation } = await start();
    const slow = provider.apply(creation({ path: "a", delay_ms: 600_000 }));
    await provider.stop();
    expect((await slow).diagnostics[0].summary).toBe("Stopped");
  });

  test("a crash is reported, then and later, with the provider's last words but not its log", async () => {
    const { provider, creation } = await start();
    for (const fail of ["crash", null]) {
      const [{ detail }] = (await provider.apply(creation({ path: "a", fail }))).diagnostics;
      expect(detail).toMatch(
        /example\.test\/yuba\/test did not answer ApplyResourceChange.*status 2[^]*panic: told to crash/,
      );
      expect(detail).not.toContain("secret");
    }
  });
});

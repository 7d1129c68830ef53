import { blockType, defineProviderSchema, markSensitive } from "@yuba/providers";
import {
  convert,
  dynamicType,
  fromPlain,
  mapType,
  mark,
  markedPaths,
  formatPath,
  nullValue,
  numberType,
  objectValue,
  stringType,
  stringValue,
  toPlain,
  unknownAsNull,
  unknownValue,
  withoutOptional,
} from "@yuba/values";
import {
  ProviderPool,
  Slots,
  applyObject,
  checkFinalPlan,
  deleteObject,
  openEphemeral,
  planObject,
  readData,
  refreshObject,
  toStored,
  upgradeObject,
} from "../src/index.js";

const computed = { type: stringType, computed: true };
const schema = defineProviderSchema({
  resources: {
    thing: {
      version: 2,
      attributes: {
        id: computed,
        name: stringType,
        tags: mapType(stringType),
        password: { type: stringType, sensitive: true },
        token: { type: stringType, writeOnly: true },
      },
      blocks: { rule: { nesting: "set", attributes: { port: numberType, handle: computed } } },
    },
  },
}).resource("managed", "thing");
const type = withoutOptional(blockType(schema.block));

/** A whole object from some of its attributes. */
function thing({ rule = [], ...attributes } = {}, exact = {}) {
  const plain = {
    id: null,
    name: null,
    tags: null,
    password: null,
    token: null,
    ...attributes,
    rule: rule.map((one) => ({ handle: null, ...one })),
  };
  return objectValue([...new Map([...convert(fromPlain(plain), type).value.entries, ...Object.entries(exact)])]);
}
const path = (...names) =>
  names.map((name, at) => (at === 0 ? { kind: "attribute", name } : { kind: "index", key: stringValue(name) }));
const fine = { diagnostics: [] };

function talkingTo(methods) {
  const provider = {
    validateResource: async () => fine,
    plan: async ({ next }) => ({ ...fine, value: next }),
    ...methods,
  };
  return { provider, type: "thing", schema, address: "thing.a", providerName: "acme/thing" };
}
const answering =
  (value, more = {}) =>
  async () => ({ ...fine, value, ...more });
const details = ({ diagnostics }) => diagnostics.map(({ detail }) => detail).join("\n");

test("a computed null of some type, in an attribute of any type, is no change", async () => {
  const loose = defineProviderSchema({
    resources: { thing: { attributes: { result: { type: dynamicType, computed: true } } } },
  }).resource("managed", "thing");
  const { value } = await planObject(
    { ...talkingTo({}), schema: loose },
    {
      prior: { value: objectValue([["result", nullValue(stringType)]]) },
      config: objectValue([["result", nullValue()]]),
    },
  );
  expect(value.action).toBe("no-op");
});

describe("planning", () => {
  const prior = {
    value: markSensitive(
      thing({
        id: "1",
        name: "a",
        tags: { kept: "old", other: "old" },
        rule: [
          { port: 1, handle: "h1" },
          { port: 2, handle: "h2" },
        ],
      }),
      schema.block,
    ),
  };
  const config = { name: "a", tags: { kept: "old", other: "old" }, rule: [{ port: 2 }, { port: 1 }] };

  test("computed attributes keep their prior values, also in a set's elements", async () => {
    expect((await planObject(talkingTo({}), { prior, config: thing(config) })).value.action).toBe("no-op");
    const changed = await planObject(talkingTo({}), {
      prior,
      config: thing({ ...config, rule: [{ port: 2 }, { port: 3 }] }),
    });
    expect(toPlain(changed.value.value).rule).toEqual(
      expect.arrayContaining([
        { port: 2, handle: "h2" },
        { port: 3, handle: null },
      ]),
    );
  });

  test.each([
    [[path("tags", "kept")], { kept: "old", other: "new" }],
    [[path("tags")], { kept: "old", other: "old" }],
    ["all", { kept: "old", other: "old" }],
  ])("ignoring %j", async (ignoreChanges, tags) => {
    const { value } = await planObject(talkingTo({}), {
      prior,
      config: thing({ ...config, tags: { other: "new" } }),
      ignoreChanges,
    });
    expect(toPlain(value.value).tags).toEqual(tags);
  });

  test("only an attribute that changed forces a replacement, which is planned afresh", async () => {
    const conversation = talkingTo({
      plan: async ({ next }) => ({ ...fine, value: next, requiresReplace: [path("name"), path("tags")] }),
    });
    const { value } = await planObject(conversation, { prior, config: thing({ ...config, name: "b" }) });
    expect([value.action, value.replacePaths, toPlain(value.value).id]).toEqual(["replace", [path("name")], null]);
  });

  test("a change of sensitivity alone is an update that the provider never hears of", async () => {
    const secret = thing(config, { name: mark(stringValue("a"), "sensitive") });
    const { value: planned } = await planObject(talkingTo({}), { prior, config: secret });
    const { value: applied } = await applyObject(talkingTo({}), { prior, config: secret, planned });
    expect([planned.action, markedPaths(applied.value).map((found) => formatPath(found.path))]).toEqual([
      "update",
      [".name", ".password"],
    ]);
  });

  test("a plan that changes a configured value is refused by the attribute's name, unless it comes from the older SDK", async () => {
    const plan = (legacyTypeSystem) =>
      planObject(talkingTo({ plan: answering(thing({ password: "other" }), { legacyTypeSystem }) }), {
        config: thing({ password: "hunter2" }),
      });
    expect(details(await plan(false))).toMatch(/thing\.a.* password is neither/);
    expect(details(await plan(false))).not.toMatch(/hunter2|other/);
    expect((await plan(true)).value.action).toBe("create");
  });

  test("a write-only value is never kept", async () => {
    const { value } = await planObject(talkingTo({}), {
      config: thing({}, { token: mark(stringValue("t"), "ephemeral") }),
    });
    expect(value.value.entries.get("token")).toEqual(nullValue(stringType));
  });

  test("the final plan may fill in what was unknown, and change nothing else", () => {
    const approved = { action: "create", value: thing({ name: "a" }, { id: unknownValue(stringType) }) };
    const final = (name, action = "create") =>
      checkFinalPlan(talkingTo({}), approved, { action, value: thing({ id: "1", name }) });
    expect(final("a")).toEqual([]);
    expect(final("b")[0].detail).toMatch("name is not the planned value");
    expect(final("a", "replace")[0].detail).toMatch("now plans to replace");
  });
});

describe("applying", () => {
  const request = {
    config: thing({ name: "a" }),
    planned: { value: thing({ name: "a" }, { id: unknownValue(stringType) }) },
  };

  test.each([
    ["differs from the plan", thing({ id: "1", name: "b" }), "name is not the planned value"],
    ["is still unknown", request.planned.value, "id is still unknown"],
  ])("an object that %s is an error, and is given back to be recorded", async (_, answer, message) => {
    const outcome = await applyObject(talkingTo({ apply: answering(answer) }), request);
    expect(details(outcome)).toMatch(message);
    expect(toPlain(outcome.value.value)).toEqual(toPlain(unknownAsNull(answer)));
  });

  test("the older SDK may stray from its plan, but may not lose the object", async () => {
    const apply = (value) => applyObject(talkingTo({ apply: answering(value, { legacyTypeSystem: true }) }), request);
    expect((await apply(thing({ id: "1", name: "b" }))).diagnostics).toEqual([]);
    expect(details(await apply(nullValue(type)))).toMatch("gave no object");
  });

  test("a delete that leaves an object is an error", async () => {
    const prior = { value: thing({ id: "1" }) };
    expect(details(await deleteObject(talkingTo({ apply: answering(prior.value) }), prior))).toMatch(
      "still gave an object",
    );
  });
});

describe("upgrading and refreshing", () => {
  const stored = toStored({ value: thing({ id: "1" }) }, schema, {
    tainted: false,
    dependencies: [],
    createBeforeDestroy: false,
  });

  test("an object from a newer provider is refused", async () => {
    expect(details(await upgradeObject(talkingTo({}), { ...stored, schemaVersion: 3 }))).toMatch("newer version");
  });

  test("attributes that the schema has dropped are not sent", async () => {
    const upgrade = jest.fn(answering(thing({ id: "1" })));
    await upgradeObject(talkingTo({ upgrade }), {
      ...stored,
      attributes: '{"id":"1","gone":true,"rule":[{"port":1,"old":2}]}',
    });
    expect(upgrade.mock.calls[0][0].stored.json).toBe('{"id":"1","rule":[{"port":1}]}');
  });

  test("a failed refresh does not mean that the object is gone", async () => {
    const failure = { diagnostics: [{ severity: "error", summary: "No network", detail: "" }] };
    expect(
      (await refreshObject(talkingTo({ refresh: answering(nullValue(), failure) }), { value: thing() })).diagnostics,
    ).toEqual(failure.diagnostics);
  });

  test("null blocks from the older SDK become empty ones", async () => {
    const refresh = answering(thing({ id: "1" }, { rule: nullValue(type.attributes.get("rule")) }));
    expect(toPlain((await refreshObject(talkingTo({ refresh }), { value: thing() })).value.value).rule).toEqual([]);
  });

  test("a data source must give a result", async () => {
    expect(details(await readData(talkingTo({ read: answering(nullValue(type)) }), thing()))).toMatch("gave no result");
  });
});

test("an ephemeral resource is renewed when it asks, and closed once with its latest private data", async () => {
  let renewed;
  const renewal = new Promise((resolve) => (renewed = resolve));
  const release = jest.fn(async () => fine);
  const conversation = talkingTo({
    open: answering(thing(), { private: Uint8Array.of(1), renewAt: new Date() }),
    renew: async () => (renewed(), { ...fine, private: Uint8Array.of(2) }),
    release,
  });
  const { value: lease } = await openEphemeral(conversation, thing());
  await renewal;
  await lease.close();
  await lease.close();
  expect(release.mock.calls).toEqual([[{ type: "thing", private: Uint8Array.of(2) }]]);
});

test("the provider that gave the schema is the first to be configured", async () => {
  const log = [];
  let started = 0;
  const factory = () => {
    const note = (what, number) => async () => (log.push(`${what} ${number}`), fine);
    const number = ++started;
    return Object.fromEntries(
      ["schema", "validateConfig", "configure", "close"].map((method) => [method, note(method, number)]),
    );
  };
  const pool = new ProviderPool({ factories: new Map([["a/b/c", factory]]) });
  await pool.schema("a/b/c");
  for (const alias of ["east", "west"]) await pool.open({ module: [], source: "a/b/c", alias }, objectValue([]));
  await pool.closeAll();
  expect(log).toEqual([
    "schema 1",
    "validateConfig 1",
    "configure 1",
    "validateConfig 2",
    "configure 2",
    "close 1",
    "close 2",
  ]);
});

test("work that waits for its provider's limit holds no other slot", async () => {
  const slots = new Slots({ parallelism: 2, providerParallelism: new Map([["slow", 1]]) });
  let release;
  const held = new Promise((resolve) => (release = resolve));
  const slow = [1, 2, 3].map(() => slots.run("slow", "a.b", 0, () => held));
  expect(await slots.run("quick", "a.c", 0, async () => "done")).toBe("done");
  release();
  await Promise.all(slow);
});

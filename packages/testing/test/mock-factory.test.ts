import { Engine } from "@yuba/engine";
import { defineProvider, t } from "@yuba/provider-sdk";
import { mockProvider } from "../src/index.js";

const forbidden = () => Promise.reject(new Error("the real provider was used"));
const { factory } = defineProvider().resource("farm_barn", {
  attributes: { name: t.string(), id: t.string().computed(), size: t.number().computed() },
  create: forbidden,
  read: forbidden,
  delete: forbidden,
});
const files = { "main.tf": 'resource "farm_barn" "a" { name = "red" }\noutput "barn" { value = farm_barn.a }' };
const engineWith = (provider) => new Engine({ files, providers: { "hashicorp/farm": provider } });
const schema = async () => (await engineWith(factory).schemas()).value.get("registry.opentofu.org/hashicorp/farm");

test.each([
  ["factory", async () => factory],
  ["schema", schema],
])("a mock made from a %s applies, settles and destroys", async (_, real) => {
  const engine = engineWith(mockProvider(await real(), { resources: { farm_barn: { id: "barn-1" } } }));
  expect((await engine.apply()).value.outputs).toEqual({ barn: { name: "red", id: "barn-1", size: 0 } });
  expect((await engine.plan()).value.hasChanges).toBe(false);
  expect((await engine.apply({ mode: "destroy" })).value.counts.destroyed).toBe(1);
});

test.each([
  [{ farm_bran: {} }, 'Did you mean "farm_barn"'],
  [{ farm_barn: { size: "big" } }, "wrong type"],
  [{ farm_barn: { name: "blue" } }, "only what the provider computes"],
])("defaults of %j are an error", async (resources, words) => {
  const { diagnostics } = await engineWith(mockProvider(factory, { resources })).plan();
  expect(diagnostics[0].detail).toContain(words);
});

test("a mistaken call throws", () => {
  expect(() => mockProvider(undefined)).toThrow("factory or its schema");
  expect(() => mockProvider(factory, { farm_barn: {} })).toThrow("farm_barn");
});

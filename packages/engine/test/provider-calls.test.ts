import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { defineProvider, t } from "@yuba/provider-sdk";
import { defineProviderSchema } from "@yuba/providers";
import { memoryBackend } from "@yuba/state";
import { stringType, toPlain } from "@yuba/values";
import { Engine } from "../src/index.js";

function shop(names = ["a", "b", "c"]) {
  const [rung, events] = [[], []];
  const provider = defineProvider()
    .resource("shop_item", {
      attributes: { name: t.string().forcesReplacement(), code: t.string().optional().sensitive() },
      identity: ["name"],
      create: () => ({}),
      read: (item) => item,
      delete() {},
    })
    .list("shop_item", {
      attributes: { after: t.string().optional() },
      list: ({ after }) => names.filter((name) => name > (after ?? "")).map((name) => ({ name })),
    });
  const fine = async () => ({ diagnostics: [] });
  const attributes = { text: stringType, token: { type: stringType, writeOnly: true } };
  const bell = () => ({
    schema: async () => defineProviderSchema({ actions: { bell_ring: { attributes } } }),
    validateConfig: fine,
    configure: fine,
    close: fine,
    invokeAction({ config, onProgress }) {
      rung.push(toPlain(config).token);
      onProgress(`rang with ${rung.at(-1)}`);
      return fine();
    },
  });
  const backend = memoryBackend();
  const engine = (files) =>
    new Engine({
      files,
      backend,
      providers: { "hashicorp/shop": provider.factory, "hashicorp/bell": bell },
      onEvent: (event) => events.push(event),
    });
  return { rung, events, engine };
}

test("an ephemeral value reaches an action's write-only attribute, and neither the plan nor an event", async () => {
  const { engine, rung, events } = shop();
  const main = (attribute) =>
    `variable "v" {\nephemeral = true\ndefault = "hunter2"\n}\naction "bell_ring" "a" {\nconfig { ${attribute} = var.v }\n}`;
  const invoke = "action.bell_ring.a";
  const own = engine({ "main.tf": main("token") });
  const { value: proposal } = await own.plan({ invoke });
  const { value: loaded } = await own.loadPlan(await proposal.save());
  expect(JSON.parse(await loaded.json()).action_invocations[0].config_values).toEqual({ text: null, token: null });
  expect((await own.applyPlan(loaded)).value.counts.invoked).toBe(1);
  expect(rung).toEqual(["hunter2"]);
  expect(JSON.stringify(events)).not.toContain("hunter2");
  expect((await engine({ "main.tf": main("text") }).plan({ invoke })).diagnostics).toMatchObject([
    { summary: "Ephemeral value would be stored" },
  ]);
});

const found = ({ value }) =>
  value.map(({ objects }) =>
    objects.map(({ managedAs, generated }) => managedAs ?? /to += (.*)/.exec(generated.import)[1]),
  );

test("a query gives each object one address, and each address one object", async () => {
  const { engine } = shop();
  const main = 'resource "shop_item" "all_0" { name = "b" }';
  await engine({ "main.tf": main }).apply();
  const lists =
    'list "shop_item" "all" {}\nlist "shop_item" "rest" {\nconfig { after = list.shop_item.all.data[1].identity.name }\n}';
  const path = join(mkdtempSync(join(tmpdir(), "yuba-query-")), "found.tf");
  const outcome = await engine({ "main.tf": main, "a.tfquery.hcl": lists }).query({ generateConfigOut: path });
  expect(found(outcome)).toEqual([["shop_item.all_1", "shop_item.all_0", "shop_item.all_2"], ["shop_item.all_2"]]);
  const next = await engine({ "main.tf": main, "found.tf": readFileSync(path) }).plan();
  rmSync(dirname(path), { recursive: true });
  expect(next.value.summary).toMatchObject({ import: 2, add: 0, change: 0, remove: 0 });
});

test.each([
  ["", 100, ["There may be more objects"]],
  ["limit = 2", 2, []],
  ["limit = 0", undefined, ["Unusable list argument"]],
  ["config { after = list.shop_item.none.data }", undefined, ["Undeclared list"]],
])("a list with %p finds %p of 150", async (line, count, summaries) => {
  const { engine } = shop(Array.from({ length: 150 }, (_, at) => `n${at}`));
  const { value, diagnostics } = await engine({ "a.tfquery.hcl": `list "shop_item" "all" {\n${line}\n}` }).query();
  expect([value?.[0]?.objects.length, diagnostics.map(({ summary }) => summary)]).toEqual([count, summaries]);
});

import { stripVTControlCharacters } from "node:util";
import { Engine } from "@yuba/engine";
import { defineProvider, t } from "@yuba/provider-sdk";
import { renderPage } from "../src/index.js";
import { MARKED_UP, MARKUP, SHOP, dataOf, planned, wide } from "./plans.js";

const review = async (plan) => dataOf(await renderPage(await planned(plan)));
const listed = ({ entries }) => entries.map(({ kinds, address }) => `${kinds.join("+")} ${address}`);
const entryAt = ({ entries }, end) => entries.find(({ address }) => address.endsWith(end));
const diffOf = ({ texts }, { diff }) => stripVTControlCharacters(diff.map((line) => texts[line]).join("\n"));

function chain(data, index, margin = "") {
  const { text, place, because = [] } = data.causes[index];
  const line = `${margin}${data.texts[text]} @${data.texts[place]}`;
  return [line, ...because.flatMap((cause) => chain(data, cause, `${margin} `))];
}

function edges(nodes, name = ({ label }) => label) {
  const short = (node) => name(node).replace("terraform_data.", "");
  return nodes.flatMap((node) => node.needs.map((needed) => `${short(nodes[needed])} > ${short(node)}`)).sort();
}

describe("a plan of several kinds of change", () => {
  let data;
  beforeAll(async () => (data = await review(SHOP)));

  test("lists the most dangerous first, each in its module", () => {
    expect(data.headline).toBe("4 to add, 2 to change, 3 to destroy, 1 to move, 1 output to change.");
    expect(listed(data)).toEqual([
      "delete terraform_data.legacy",
      'replace module.service["api"].terraform_data.server',
      'replace module.service["web"].terraform_data.server',
      'update module.service["api"].terraform_data.dns',
      'update module.service["web"].terraform_data.dns',
      "create terraform_data.cache[0]",
      "create terraform_data.cache[1]",
      "move terraform_data.audit",
      "output output.names",
    ]);
    expect(data.modules[data.entries[2].module]).toEqual({ name: 'module.service["web"]', parent: 0 });
  });

  test("has the diffs of resources and outputs", () => {
    expect(diffOf(data, entryAt(data, "server"))).toContain('~ triggers_replace = "shop:1.4" -> "shop:1.5"');
    expect(diffOf(data, entryAt(data, "names"))).toMatch(/^ {2}~ names = \[\n[^]*\]$/);
  });

  test("traces a change to its cause, with file and line", () => {
    expect(chain(data, entryAt(data, "dns").why)).toEqual([
      'module.service["api"].terraform_data.dns is updated @service/main.tf:8',
      " input is unknown until apply @service/main.tf:9",
      '  module.service["api"].terraform_data.server is replaced @service/main.tf:3',
      '   triggers_replace changes from "shop:1.4" to "shop:1.5", which forces replacement @service/main.tf:5',
      "    its expression gives another value now, through an edit to it or through one of these inputs @service/main.tf:5",
      "     var.image @main.tf:1",
    ]);
  });

  test("joins blocks through modules, and a removed block by what the state recorded", () => {
    expect(edges(data.dependencies)).toEqual([
      "module.service.dns > output.names",
      "module.service.server > module.service.dns",
      // The output refers to the whole module, so it waits for all that is in it.
      "module.service.server > output.names",
      "network > cache",
      "network > legacy",
      "network > module.service.server",
      "network > output.names",
      "var.image > module.service.server",
      "var.image > output.names",
    ]);
    expect(data.dependencies[entryAt(data, "cache[1]").block]).toMatchObject({ note: "2 create" });
  });
});

test("the execution graph has what touches the world, in order", async () => {
  const source = (version) => `resource "terraform_data" "a" {
      triggers_replace = ${version}
      lifecycle { create_before_destroy = true }
    }
    resource "terraform_data" "b" { input = terraform_data.a.id }`;
  const { execution, entries } = await review({ before: source(1), after: source(2) });
  expect(edges(execution, ({ note, label }) => `${note} ${label}`)).toEqual([
    "create a > destroy a",
    "create a > update b",
    "update b > destroy a",
  ]);
  expect(entries.map(({ step }) => execution[step].note)).toEqual(["create", "update"]);
});

test("waiting for a whole block costs edges in proportion to its instances", async () => {
  const { execution } = await review(wide(600));
  // The reference waits through one barrier and depends_on through another. Each server also needs its own disk.
  const barriers = execution.filter(({ label }) => label === "barrier");
  expect(barriers.map(({ needs }) => needs.length)).toEqual([300, 300]);
  expect(execution).toHaveLength(602);
  expect(edges(execution).filter((edge) => edge.endsWith("> server[7]"))).toEqual([
    "barrier > server[7]",
    "barrier > server[7]",
    "disk[7] > server[7]",
  ]);
  expect(edges(execution)).toHaveLength(1500);
});

test("a long chain of causes is cut where another change's chain goes on", async () => {
  const link = (_, at) => `resource "terraform_data" "r${at + 1}" { triggers_replace = terraform_data.r${at}.id }`;
  const source = ['resource "terraform_data" "r0" {}', ...Array.from({ length: 20 }, link)].join("\n");
  const data = await review({ before: source, after: source, replace: ["terraform_data.r0"] });
  expect(chain(data, entryAt(data, "r20").why).at(-1)).toContain("r14 is replaced");
  const cut = data.causes.find(({ cut, text }) => cut && data.texts[text].includes("r14"));
  expect(data.entries[cut.entry].address).toBe("terraform_data.r14");
});

test("deferred changes are listed in their modules", async () => {
  const files = {
    "main.tf": `resource "terraform_data" "a" {}
      module "m" {
        source   = "./m"
        for_each = toset([terraform_data.a.id])
      }`,
    "m/main.tf": 'resource "terraform_data" "b" {}',
  };
  const data = await review({ after: { files }, allowDeferral: true });
  const [, deferred] = data.entries;
  expect(diffOf(data, deferred)).toMatch(/^ {2}# module\.m\[\*\]\.terraform_data\.b.* is deferred: [^\n]+$/);
  expect(data.modules[deferred.module].name).toBe("module.m[*]");
  expect(data.headline).toBe("1 to add, 0 to change, 0 to destroy. 1 deferred.");
});

test("a deposed object has its own entry, cause and step beside the current one's", async () => {
  const provider = defineProvider().resource("stuck_thing", {
    attributes: { size: t.number() },
    create: () => ({}),
    read: (thing) => thing,
    delete: () => Promise.reject(new Error("it is in use")),
  });
  const step = (size) => ({
    providers: { "hashicorp/stuck": provider.factory },
    files: { "main.tf": `resource "stuck_thing" "a" {\nsize = ${size}\nlifecycle { create_before_destroy = true }\n}` },
  });
  const data = await review({
    before: step(1),
    between: (engine) => engine(step(2)).apply({ approve: () => true }),
    after: step(3),
  });
  const [deposed, current] = data.entries;
  expect(deposed.address).toMatch(/^stuck_thing\.a \(deposed object \w{8}\)$/);
  expect(chain(data, deposed.why)[1]).toContain("an earlier run replaced it");
  expect(chain(data, current.why)[1]).toContain("size changes from 2 to 3");
  expect([deposed, current].map(({ step }) => data.execution[step].note)).toEqual(["destroy", "create"]);
});

const thing = (name, input = 1) => `resource "terraform_data" "${name}" { input = ${input} }\n`;

test.each([
  ["1 output to change.", `${thing("a")}output "o" { value = 1 }`],
  ["1 to move.", `${thing("b")}moved {\nfrom = terraform_data.a\nto = terraform_data.b\n}`],
  ["No changes.", thing("a")],
])("the headline %s", async (headline, after) =>
  expect(await review({ before: thing("a"), after })).toMatchObject({ headline }),
);

test("a dependency that a longer path implies is kept", async () => {
  const after =
    thing("a") + thing("b", "terraform_data.a.id") + thing("c", "[terraform_data.a.id, terraform_data.b.id]");
  expect(edges((await review({ after })).dependencies)).toEqual(["a > b", "a > c", "b > c"]);
});

test("a likely rename is pointed out", async () => {
  const { notices } = await review({ before: thing("a"), after: thing("b") });
  expect(notices).toEqual([
    expect.stringMatching(/^terraform_data\.a is destroyed and terraform_data\.b .* moved block/),
  ]);
});

test("a partial plan says so", async () => {
  const { notices } = await review({
    ...SHOP,
    targets: ["terraform_data.cache", "terraform_data.logs", "terraform_data.audit"],
  });
  expect(notices[0]).toContain("This plan is limited to terraform_data.cache");
});

test("users' strings cannot leave the data or the title", async () => {
  const page = await renderPage(await planned(MARKED_UP), { title: `</title>${MARKUP}` });
  expect(page).not.toMatch(/<img|<!--/);
  expect(page.match(/<\/(script|title)/g)).toEqual(["</title", "</script", "</script"]);
  const data = dataOf(page);
  expect(data.entries[0].address).toContain(JSON.stringify(MARKUP));
  expect(data.texts.find((text) => text.includes("&amp;") && text.includes(" = "))).not.toContain("\x1b[31m");
});

describe("with a provider that keeps secrets", () => {
  function vault() {
    const world = { size: 1, token: "SECRET-token" };
    const provider = defineProvider({ settings: { key: t.string() }, configure: () => world })
      .resource("vault_box", {
        attributes: {
          size: t.number(),
          password: t.string().sensitive(),
          note: t.string(),
          once: t.string().writeOnly(),
          token: t.string().computed({ stable: true }).sensitive(),
        },
        create: () => ({ token: world.token }),
        read: (box) => ({ ...box, ...world }),
        update: () => ({ token: world.token }),
        delete() {},
      })
      .ephemeral("vault_lease", {
        attributes: { value: t.string().computed() },
        open: () => ({ values: { value: "SECRET-lease" } }),
      });
    const step = (round) => ({
      providers: { "hashicorp/vault": provider.factory },
      variables: { plain: `SECRET-plain${round}`, hidden: `SECRET-hidden${round}`, fleeting: "SECRET-fleeting" },
      files: {
        "main.tf": `# SECRET-comment
          variable "plain" {}
          variable "hidden" { sensitive = true }
          variable "fleeting" { ephemeral = true }
          provider "vault" { key = "SECRET-key" }
          ephemeral "vault_lease" "a" {}
          resource "vault_box" "a" {
            size     = 1
            password = var.plain
            note     = var.hidden
            once     = "\${var.fleeting}\${ephemeral.vault_lease.a.value}"
          }
          resource "terraform_data" "b" { triggers_replace = { inner = sensitive({ "SECRET-map-key${round}" = 1 }) } }
          output "hidden" {
            value     = var.hidden
            sensitive = true
          }
          check "c" {
            assert {
              condition     = var.plain == "" # SECRET-source
              error_message = "It is \${var.plain}."
            }
          }`,
      },
    });
    const between = () => Object.assign(world, { size: 2, token: "SECRET-rotated" });
    return { before: step(1), between, after: step(2) };
  }

  test.each([
    ["a create", () => ({ after: vault().after })],
    ["an update", vault],
    ["a replacement", () => ({ ...vault(), replace: ["vault_box.a"] })],
    ["a destroy", () => ({ ...vault(), mode: "destroy" })],
    ["a refresh", () => ({ ...vault(), mode: "refresh-only" })],
  ])("none is in the page of %s", async (_, plan) => {
    const proposal = await planned(plan());
    const changes = proposal.plan.changes.map((change) => ({ ...change, private: Buffer.from("SECRET-private") }));
    const page = await renderPage({ ...proposal, plan: { ...proposal.plan, changes } });
    expect(await proposal.json()).toContain("SECRET");
    expect(page).toContain("(sensitive value)");
    expect(page.match(/.{0,60}(SECRET|U0VDUkVU).{0,20}/g)).toBeNull();
  });

  test("a saved plan keeps its warnings, without their details", async () => {
    const { after } = vault();
    const bytes = await (await planned({ after })).save();
    const { value: loaded } = await new Engine(after).loadPlan(bytes);
    expect(dataOf(await renderPage(loaded)).notices).toEqual([expect.stringMatching(/^Warning: .* \(main\.tf:20\)$/)]);
    expect(loaded.diagnostics[0].detail).toBe("");
  });

  test("the headline of a refresh counts its drift", async () => {
    expect((await review({ ...vault(), mode: "refresh-only" })).headline).toMatch(/1 outside change to record\.$/);
  });

  test("drift is listed beside the change that undoes it, and a warning by its place", async () => {
    const data = await review(vault());
    const drift = data.entries.at(-1);
    expect(listed(data)).toEqual(expect.arrayContaining(["update vault_box.a", "drift vault_box.a"]));
    expect(diffOf(data, drift)).toMatch(/has changed[^]*~ size += 1 -> 2/);
    expect(data.notices).toEqual([expect.stringMatching(/^Warning: .* \(main\.tf:20\)$/)]);
  });
});

test("an action is listed with its configuration, and has its place in the order", async () => {
  const provider = defineProvider().action("bell_ring", { attributes: { text: t.string() }, invoke() {} });
  const main = `action "bell_ring" "a" {\nconfig { text = "ding" }\n}
    resource "terraform_data" "b" {\nlifecycle {\naction_trigger {\nevents = [after_create]\nactions = [action.bell_ring.a]\n}\n}\n}`;
  const data = await review({
    after: { files: { "main.tf": main }, providers: { "hashicorp/bell": provider.factory } },
  });
  const name = "action.bell_ring.a (after_create 0.0 of terraform_data.b)";
  expect([data.headline, listed(data)]).toEqual([
    "1 to add, 0 to change, 0 to destroy, 1 action to invoke.",
    ["create terraform_data.b", `invoke ${name}`],
  ]);
  expect(diffOf(data, data.entries[1])).toContain('text = "ding"');
  expect(edges(data.execution)).toEqual(["b > action.bell_ring.a (after_create 0.0 of b)"]);
});

import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Engine } from "@yuba/engine";
import { defineProvider, t } from "@yuba/provider-sdk";
import { Roots } from "../src/index.js";

const folders = [];
afterAll(() => folders.forEach((folder) => rmSync(folder, { recursive: true, force: true })));

export const BACKEND = 'terraform {\n backend "local" {}\n}\n';
export const reads = (root, name = root) =>
  `data "terraform_remote_state" "${name}" {\n backend = "local"\n config = { path = "../${root}/terraform.tfstate" }\n}\n`;
export const from = (root, output) => `data.terraform_remote_state.${root}.outputs.${output}`;

export function ok({ ok, value, diagnostics }) {
  if (!ok) throw new Error(diagnostics.map(({ summary, detail }) => `${summary}: ${detail}`).join("\n"));
  return value;
}
export const told = ({ diagnostics }) => diagnostics.map(({ summary, detail }) => `${summary}: ${detail}`).join("\n");

/** Each change to a managed object, as "ROOT ACTION ADDRESS". */
export const changesOf = ({ roots }) =>
  roots.flatMap(({ name, proposal }) =>
    proposal.plan.changes
      .filter(({ action, address }) => action !== "no-op" && address.mode === "managed")
      .map(({ action, address }) => `${name} ${action} ${address.name}`),
  );

/** Things whose ids follow from their names, so that two worlds can be compared. */
function cloud() {
  const world = {
    names: [],
    log: [],
    failing: new Set(),
    busy: 0,
    busiest: 0,
    open: 0,
    mostOpen: 0,
    onChange: undefined,
  };
  const work = async (what, name) => {
    world.busiest = Math.max(world.busiest, ++world.busy);
    await new Promise(setImmediate);
    await world.onChange?.(what, name);
    world.busy--;
    if (world.failing.has(name)) throw new Error(`${name} is refused`);
    world.log.push(`${what} ${name}`);
  };
  const { factory } = defineProvider({ settings: { region: t.string().optional() } })
    .resource("cloud_thing", {
      attributes: {
        name: t.string().forcesReplacement(),
        note: t.string().optional(),
        id: t.string().computed({ stable: true }),
      },
      async create({ name }) {
        await work("create", name);
        world.names.push(name);
        return { id: `id(${name})` };
      },
      read: (thing) => thing,
      update: async ({ name }) => (await work("update", name), {}),
      async delete({ name }) {
        await work("delete", name);
        world.names.splice(world.names.indexOf(name), 1);
      },
    })
    .dataSource("cloud_search", {
      attributes: { name: t.string(), found: t.bool().computed() },
      read: ({ name }) => ({ found: world.names.includes(name) }),
    });
  const counted = () => {
    const provider = factory();
    const close = provider.close.bind(provider);
    world.mostOpen = Math.max(world.mostOpen, ++world.open);
    return Object.assign(provider, { close: () => (world.open--, close()) });
  };
  return { world, providers: { "hashicorp/cloud": counted } };
}

/** A folder of roots. A key with no extension is a root, and gets a backend. */
export function estate(files) {
  const directory = mkdtempSync(join(tmpdir(), "yuba-roots-"));
  folders.push(directory);
  const { world, providers } = cloud();
  const write = (more) => {
    for (const [name, text] of Object.entries(more)) {
      const [path, content] = /\.\w+$/.test(name) ? [name, text] : [`${name}/main.tf`, BACKEND + text];
      mkdirSync(dirname(join(directory, path)), { recursive: true });
      writeFileSync(join(directory, path), content);
    }
  };
  write(files);
  const roots = (options) => new Roots({ directory, providers, ...options });
  return {
    directory,
    world,
    write,
    roots,
    engine: (root, options) => new Engine({ directory: join(directory, root), providers, ...options }),
    apply: (options, more) => roots(options).apply({ approve: () => true, ...more }),
    state: (root) => JSON.parse(readFileSync(join(directory, root, "terraform.tfstate"), "utf8")),
  };
}

export async function initialized(files) {
  const made = estate(files);
  ok(await made.roots().init());
  return made;
}

export async function applied(files) {
  const made = await initialized(files);
  ok(await made.apply());
  made.world.log.length = 0;
  return made;
}

export const NETWORK = `
  variable "region" { default = "south" }
  resource "cloud_thing" "vpc" { name = "vpc-\${var.region}" }
  output "id" { value = cloud_thing.vpc.id }
  output "label" { value = "main" }
`;
export const APP = `${reads("network")}
  resource "cloud_thing" "server" { name = "in-\${${from("network", "id")}}" }
  resource "cloud_thing" "sign" { name = ${from("network", "label")} }
`;
export const NORTH = { variables: { region: "north" } };

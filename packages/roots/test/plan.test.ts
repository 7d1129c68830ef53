import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { APP, NETWORK, NORTH, applied, changesOf, from, initialized, ok, reads, told } from "./estate.js";

test("a reader is planned against planned outputs, and what is known stays known", async () => {
  const site = await applied({ network: NETWORK, app: APP });
  expect(ok(await site.roots().plan()).hasChanges).toBe(false);
  const proposal = ok(await site.roots(NORTH).plan());
  expect(changesOf(proposal)).toEqual(["network delete-then-create vpc", "app delete-then-create server"]);
  expect(JSON.parse(await proposal.json())).toMatchObject({
    complete: true,
    reads: { app: ["network"] },
    roots: { app: { format_version: "1.2" } },
  });
});

test("why follows a cause into another root, through the output that is used", async () => {
  const site = await applied({
    network: `${NETWORK}output "region" { value = var.region }`,
    app: APP.replace('"in-', `"\${${from("network", "label")}}-`),
  });
  const chain = ({ root, address, location, because }) => [
    ...(address ? [`${root} ${address} ${location.filename}`] : []),
    ...because.flatMap(chain),
  ];
  const proposal = ok(await site.roots(NORTH).plan());
  expect((await proposal.why("cloud_thing.server")).flatMap(chain)).toEqual([
    "app cloud_thing.server app/main.tf",
    "app data.terraform_remote_state.network app/main.tf",
    "network output.id network/main.tf",
    "network cloud_thing.vpc network/main.tf",
    "network var.region network/main.tf",
  ]);
  await expect(proposal.why("network:cloud_thing.server")).rejects.toThrow("Not in the plan");
});

test("removing an output that is read fails the plan, and nothing is applied", async () => {
  const site = await applied({ network: NETWORK, app: APP, web: reads("app") });
  site.write({ network: NETWORK.replace(/output "label".*/, "") });
  const outcome = await site.apply(NORTH);
  expect(outcome.diagnostics.map(({ severity, root, code }) => `${severity} ${root ?? code}`)).toEqual([
    "error app",
    "warning root-skipped",
  ]);
  expect(site.world.log).toEqual([]);
});

test("a data source that is asked something new waits for the root that it hears of", async () => {
  const site = await initialized({
    network: `${NETWORK}output "name" { value = cloud_thing.vpc.name }\nvariable "other" { default = 1 }\noutput "other" { value = var.other }`,
    app: `${reads("network")}locals { name = ${from("network", "name")} }
      data "cloud_search" "vpc" { name = local.name }
      resource "cloud_thing" "sign" { name = "found-\${data.cloud_search.vpc.found}" }`,
  });
  ok(await site.apply());
  expect(site.world.names).toContain("found-true");
  expect(changesOf(ok(await site.roots({ variables: { other: 2 } }).plan()))).toEqual([]);
  ok(await site.apply(NORTH));
  expect(site.world.log).not.toContain("create found-false");
});

describe("unknown keys and provider settings", () => {
  const files = {
    network: NETWORK,
    app: `${reads("network")}resource "cloud_thing" "each" {\n for_each = toset([${from("network", "id")}])\n name = "for-\${each.key}"\n}
      output "names" { value = join(",", values(cloud_thing.each)[*].name) }`,
    dns: `${reads("network")}provider "cloud" { region = ${from("network", "id")} }\nresource "cloud_thing" "zone" { name = "zone" }`,
    web: `${reads("app")}resource "cloud_thing" "page" { name = "of-\${${from("app", "names")}}" }`,
  };

  test("defer, and so does what reads a deferred output", async () => {
    const site = await initialized(files);
    const proposal = ok(await site.roots().plan());
    expect(proposal.roots.map(({ name, proposal }) => [name, proposal.plan.deferred.length])).toEqual([
      ["network", 0],
      ["app", 1],
      ["dns", 1],
      ["web", 2],
    ]);
    expect(JSON.parse(await proposal.json()).complete).toBe(false);
    ok(await site.apply());
    expect(site.world.names).toEqual(["vpc-south"]);
  });

  test("are finished by converging", async () => {
    const site = await initialized(files);
    expect(ok(await site.apply({}, { converge: true })).counts.added).toBe(4);
    ok(await site.apply(NORTH, { converge: true }));
    expect(site.world.names.sort()).toEqual(["for-id(vpc-north)", "of-for-id(vpc-north)", "vpc-north", "zone"]);
  });
});

describe("a link that depends on another value", () => {
  const indirect = (path) => APP.replace('"../network/terraform.tfstate"', path);

  test("is found by planning, whatever the order of names", async () => {
    const site = await initialized({
      network: NETWORK,
      index: 'output "path" { value = "../network/terraform.tfstate" }',
      app: reads("index") + indirect(from("index", "path")),
    });
    expect(told(await site.roots().graph())).toMatch(/links between roots are unknown/);
    const proposal = ok(await site.roots().plan({ parallelism: 1 }));
    expect([proposal.roots.at(-1).reads, proposal.gaps]).toEqual([["index", "network"], []]);
    ok(await site.apply());
    expect(changesOf(ok(await site.roots(NORTH).plan({ parallelism: 1 })))).toContain("app delete-then-create server");
  });

  test("is found through a provider's data source, and orders a destroy", async () => {
    const site = await applied({
      network: NETWORK,
      app: `data "cloud_search" "it" { name = "network" }\n${indirect('"../${data.cloud_search.it.name}/terraform.tfstate"')}`,
    });
    expect(changesOf(ok(await site.roots(NORTH).plan({ parallelism: 1 })))).toContain("app delete-then-create server");
    expect(told(await site.roots().plan({ mode: "destroy", refresh: false }))).toMatch(
      /links between roots are unknown/,
    );
    expect(told(await site.apply({}, { mode: "destroy" }))).toBe("");
    expect(site.world.log.at(-1)).toBe("delete vpc-south");
  });

  test("is a gap if only applying shows it, and old outputs are never used", async () => {
    const site = await applied({ network: NETWORK });
    site.write({
      app: `resource "terraform_data" "path" { input = "../network/terraform.tfstate" }\n${indirect("terraform_data.path.output")}`,
    });
    ok(await site.roots().init());
    expect(told(await site.roots(NORTH).plan())).toMatch(
      /links between roots are unknown[^]*app: data.terraform_remote_state.network/,
    );
    expect(told(await site.apply(NORTH, { parallelism: 1 }))).toMatch(/read too early/);
    ok(await site.apply(NORTH));
    expect(site.world.log.join()).not.toContain("in-id(vpc-south)");
  });
});

test("a store that no root owns is read as it is, with a warning if it looks like a root's", async () => {
  const site = await applied({ network: NETWORK, app: APP });
  copyFileSync(join(site.directory, "network/terraform.tfstate"), join(site.directory, "network/copy"));
  site.write({ app: APP.replace("terraform.tfstate", "copy") });
  const outcome = await site.roots(NORTH).plan();
  expect(changesOf(ok(outcome))).toEqual(["network delete-then-create vpc"]);
  expect(told(outcome)).toMatch(/may have been missed/);
});

test("a narrowed plan names the readers that it leaves out, only if they are affected", async () => {
  const site = await applied({ network: NETWORK, app: APP, other: "" });
  const only = { roots: ["network"] };
  expect(told(await site.roots(only).plan())).toBe("");
  expect(told(await site.roots({ ...only, ...NORTH }).plan())).toMatch(
    /:\n {2}app reads network, whose outputs change\n\n/,
  );
  expect(told(await site.roots(only).plan({ mode: "destroy" }))).toMatch(/app reads network, which is being destroyed/);
  expect(ok(await site.roots({ roots: ["app"] }).plan()).hasChanges).toBe(false);
});

test("a variables file serves every root, and is named from the working directory", async () => {
  const site = await applied({ network: NETWORK, app: APP });
  const given = (text) => ({
    variableSources: [{ kind: "file", filename: "all.tfvars", content: Buffer.from(text), automatic: false }],
  });
  expect(await site.roots(given('region = "north"')).plan()).toMatchObject({
    diagnostics: [],
    value: { hasChanges: true },
  });
  expect((await site.roots(given("region = =")).plan()).diagnostics[0].subject.file.name).toBe("all.tfvars");
});

import { APP, NETWORK, NORTH, applied, from, initialized, ok, reads, told } from "./estate.js";

const OTHER = 'resource "cloud_thing" "lone" { name = "lone" }';

test("a root that fails stops only its readers, and in a destroy only what it reads", async () => {
  const site = await initialized({ network: NETWORK, app: APP, other: OTHER });
  site.world.failing.add("vpc-south");
  expect(told(await site.apply())).toMatch(/vpc-south is refused[^]*not applied[^]*\n {2}app\n/);
  expect(site.world.names).toEqual(["lone"]);
  site.world.failing = new Set();
  ok(await site.apply());
  site.world.failing.add("main");
  expect((await site.apply({}, { mode: "destroy" })).ok).toBe(false);
  expect(site.world.names.sort()).toEqual(["main", "vpc-south"]);
  site.world.failing = new Set();
  ok(await site.apply({}, { mode: "destroy" }));
  expect(site.world.names).toEqual([]);
  ok(await site.apply({}, { mode: "destroy" }));
});

test("there is one approval, during which every state is locked", async () => {
  const site = await initialized({ network: NETWORK, app: APP, other: OTHER });
  const codes = [];
  const approve = async () => {
    for (const root of ["network", "app", "other"]) codes.push((await site.engine(root).plan()).diagnostics[0].code);
    return false;
  };
  expect(told(await site.apply({}, { approve }))).toMatch(/^Apply cancelled/);
  expect([codes, site.world.log]).toEqual([["state-locked", "state-locked", "state-locked"], []]);
});

test("one lock that cannot be had changes nothing, and leaves no other held", async () => {
  const site = await initialized({ network: NETWORK, app: APP, other: OTHER });
  const { diagnostics } = ok(await site.engine("other").hold(() => site.apply()));
  expect([diagnostics.map(({ root, code }) => `${root} ${code}`), site.world.log]).toEqual([
    ["other state-locked"],
    [],
  ]);
  ok(await site.apply());
});

test("without an approve function, a replacement in any root stops all", async () => {
  const site = await applied({ network: NETWORK, app: APP });
  site.write({ network: NETWORK + OTHER, app: APP.replace('"in-', '"at-') });
  expect(told(await site.roots().apply())).toMatch(/Approval required: In root "app"/);
  expect(site.world.log).toEqual([]);
});

test("a plan is refused whole if any root's state has moved on, even one that it does not change", async () => {
  const site = await applied({ network: NETWORK, app: APP, other: OTHER });
  const proposal = ok(await site.roots(NORTH).plan());
  site.write({ other: "" });
  ok(await site.engine("other").apply({ approve: () => true }));
  site.world.log.length = 0;
  expect((await site.roots().applyPlan(proposal)).diagnostics).toMatchObject([{ root: "other", code: "stale-plan" }]);
  expect(site.world.log).toEqual([]);
});

test("parallelism bounds the objects and the providers of the whole run", async () => {
  const many = 'resource "cloud_thing" "many" {\n count = 6\n name = count.index\n}';
  const site = await initialized(Object.fromEntries(Array.from({ length: 12 }, (_, n) => [`r${n}`, many])));
  site.world.onChange = () => new Promise((resolve) => setTimeout(resolve, 5));
  ok(await site.apply({}, { parallelism: 3 }));
  expect(site.world).toMatchObject({ busiest: 3, mostOpen: 3, open: 0 });
  site.world.busiest = 0;
  ok(await site.apply({}, { mode: "destroy", providerParallelism: { cloud: 2 } }));
  expect(site.world.busiest).toBe(2);
});

test("an interrupt keeps what was done, and running again finishes", async () => {
  const site = await initialized({ network: NETWORK, app: APP });
  const interrupt = new AbortController();
  site.world.onChange = () => interrupt.abort();
  expect(told(await site.apply({}, { signal: interrupt.signal }))).toMatch(/not reached:\n {2}app\n/);
  ok(await site.apply());
  expect(site.world.log.toSorted()).toEqual(["create in-id(vpc-south)", "create main", "create vpc-south"]);
});

test("a refresh-only apply passes on the outputs that it records", async () => {
  const site = await applied({
    network: NETWORK,
    app: `${reads("network")}output "label" { value = ${from("network", "label")} }`,
  });
  site.write({ network: NETWORK.replace('"main"', '"spare"') });
  expect(ok(await site.apply({}, { mode: "refresh-only" })).roots.get("app").outputs).toEqual({ label: "spare" });
});

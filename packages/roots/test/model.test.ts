// Random roots go through random edits in two worlds: as one recursive apply, and one root after another.
import { createHash } from "node:crypto";
import { isMapping } from "@yuba/values";
import { estate, from, ok, reads } from "./estate.js";

const SEEDS = Number(process.env.YUBA_MODEL_SEEDS ?? 12);

function randomFrom(seed) {
  let drawn = 0;
  return (limit) => createHash("sha256").update(`${seed} ${drawn++}`).digest().readUInt32BE() % limit;
}

/** A root's text. It reads only roots that come before it in `earlier`. */
function randomRoot(below, name, earlier) {
  const pick = (items) => items[below(items.length)];
  const sources = earlier.filter(() => below(2));
  const values = [
    '"a"',
    '"b"',
    ...sources.flatMap((root) => ["open", "nested.inner", "secret"].map((output) => from(root, output))),
  ];
  const blocks = sources.map((root) => reads(root));
  for (const thing of ["x", "y", "z"].filter(() => below(4))) {
    const keyed = below(4) === 0;
    blocks.push(`resource "cloud_thing" "${thing}" {
      ${keyed ? `for_each = toset([md5(${pick(values.filter((value) => !value.includes("cloud_thing")))})])` : ""}
      name = "${name}.${thing}/\${${keyed ? "each.key" : pick(values)}}"
      note = ${pick(values)}
    }`);
    values.push(keyed ? `one(values(cloud_thing.${thing})).id` : `cloud_thing.${thing}.${pick(["id", "name"])}`);
  }
  return `${blocks.join("\n")}
    output "open" { value = ${pick(values)} }
    output "nested" { value = { inner = ${pick(values)}, fixed = 1 } }
    output "secret" {\n value = ${pick(values)}\n sensitive = true\n}`;
}

/** Checks each change that a provider is asked for against the plan that was approved last. */
function watch(world) {
  let shown = [];
  world.onChange = (what, name) => {
    const at = shown.findIndex(
      (step) => step.what === what && (step.name ?? name) === name && name.startsWith(step.block),
    );
    if (at < 0) throw new Error(`the plan did not show: ${what} ${name}`);
    shown.splice(at, 1);
  };
  return ({ roots }) => {
    shown = roots.flatMap(({ name: root, proposal }) =>
      proposal.plan.changes.flatMap(({ address, action, before, after }) =>
        ["delete", "create", "update"]
          .filter((what) => action.includes(what) && address.mode === "managed")
          .map((what) => {
            const object = what === "delete" ? before : after;
            const name = isMapping(object) && object.entries.get("name");
            return { what, block: `${root}.${address.name}/`, name: name.kind === "string" ? name.value : undefined };
          }),
      ),
    );
    return true;
  };
}

const contents = ({ outputs, resources }) => ({ outputs, resources });

test.each(Array.from({ length: SEEDS }, (_, seed) => seed))(
  "seed %i",
  async (seed) => {
    const below = randomFrom(seed);
    const names = Array.from({ length: 2 + below(4) }, (_, n) => `r${below(100)}_${n}`);
    const [together, inTurn] = [estate({}), estate({})];
    const approve = watch(together.world);
    for (let step = 0; step < 4; step++) {
      const edited = names.flatMap((name, n) =>
        step === 0 || below(3) === 0 ? [[name, randomRoot(below, name, names.slice(0, n))]] : [],
      );
      for (const site of [together, inTurn]) {
        site.write(Object.fromEntries(edited));
        if (step === 0) ok(await site.roots().init());
      }
      const roots = together.roots();
      if (below(2)) {
        const saved = ok(await roots.loadPlan(await ok(await roots.plan()).save()));
        approve(saved);
        ok(await roots.applyPlan(saved));
        if (saved.roots.some(({ proposal }) => proposal.plan.deferred.length > 0))
          ok(await roots.apply({ approve, converge: true }));
      } else ok(await roots.apply({ approve, converge: true, parallelism: 1 + below(4) }));

      for (const name of names) {
        ok(await inTurn.engine(name).apply({ approve: () => true }));
        expect(contents(together.state(name))).toEqual(contents(inTurn.state(name)));
      }
      expect(together.world.names.toSorted()).toEqual(inTurn.world.names.toSorted());
      expect(ok(await roots.plan()).hasChanges).toBe(false);
    }
    ok(await together.roots().apply({ approve, mode: "destroy" }));
    expect(together.world.names).toEqual([]);
  },
  60_000,
);

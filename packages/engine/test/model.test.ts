// Random configurations, edits and failures against a provider that watches the order of its calls.
// MODEL_CASES=20000 plays more of them, and MODEL_FIRST starts from another.
import { memoryBackend } from "@yuba/state";
import { Engine } from "../src/index.js";
import { addressOf, describeBlock, edit, filesOf, randomBlocks } from "./model/blocks.js";
import { randomFrom } from "./model/random.js";
import { World } from "./model/world.js";

const CASES = Number(process.env.MODEL_CASES ?? 300);
const FIRST = Number(process.env.MODEL_FIRST ?? 0);
const BATCH = 50;

/** Converging stops, rather than delete what a deferred object still uses. */
const isKnot = (detail) => detail.includes("is read only after");

class Stage {
  backend = memoryBackend();
  story = [];

  constructor(random) {
    this.world = new World(random);
  }

  configure(blocks, lateKeys) {
    const files = filesOf(blocks, lateKeys);
    this.story.push(...blocks.map(describeBlock));
    this.world.expect(blocks);
    this.engine = new Engine({ files, backend: this.backend, providers: { model: this.world.provider } });
  }

  check(what, actual, expected) {
    if (JSON.stringify(actual) === JSON.stringify(expected)) return;
    throw new Error(
      `${what}: ${JSON.stringify(actual)} instead of ${JSON.stringify(expected)}\n${this.story.join("\n")}`,
    );
  }

  /** Applies, and checks what must hold after any run. Answers whether it went cleanly. */
  async apply(options = {}, failureOdds = 0) {
    const { world } = this;
    world.failureOdds = failureOdds;
    const { ok, diagnostics } = await this.engine.apply({ approve: () => true, ...options });
    this.story.push(`> apply ${JSON.stringify(options)}`, ...world.calls.splice(0));
    const errors = diagnostics.filter(
      ({ severity, summary, detail }) => severity === "error" && summary !== "Injected failure" && !isKnot(detail),
    );
    this.check(
      "errors",
      errors.map(({ summary, detail }) => `${summary}: ${detail}`),
      [],
    );
    // A state names only blocks, so after a half-finished reversal no order of deletes is certain. The plan says so.
    const warned = diagnostics.some(({ code }) => code === "circular-state");
    this.check(
      "calls out of order",
      world.violations.splice(0).filter((call) => !(warned && call.startsWith("delete"))),
      [],
    );
    const instances = [...((await this.engine.readState()).value?.state.instances.values() ?? [])].filter(
      ({ address }) => address.mode === "managed",
    );
    const objects = instances
      .flatMap(({ current, deposed }) => [current ?? [], ...deposed.values()].flat())
      .map(({ attributes }) => JSON.parse(attributes));
    const essence = ({ id, size, shape, needs, pins }) => JSON.stringify([id, size, shape, needs, pins]);
    this.check("the state", objects.map(essence).sort(), [...world.things.values()].map(essence).sort());
    return ok;
  }

  async checkSettled() {
    const { ok, value } = await this.engine.plan();
    this.check("a plan after a clean apply succeeds and has changes", [ok, value?.hasChanges], [true, false]);
  }
}

async function playEdits(seed) {
  const random = randomFrom(seed);
  const stage = new Stage(random);
  let blocks = randomBlocks(random);
  for (let round = 0; round < 4; round++, blocks = edit(blocks, random)) {
    stage.configure(blocks);
    const options = { parallelism: random.pick([1, 3, 10]), order: random.pick(["instance", "resource"]) };
    if (await stage.apply(options, random.pick([0, 0, 0.1, 0.3]))) await stage.checkSettled();
  }
  if (!(await stage.apply({ mode: "destroy" }, random.pick([0, 0.2])))) await stage.apply({ mode: "destroy" });
  stage.check(
    "left after a destroy",
    [stage.world.things.size, (await stage.engine.readState()).value.state.instances.size],
    [0, 0],
  );
}

async function playDeferral(seed) {
  const random = randomFrom(seed);
  const [converging, byHand] = [new Stage(random), new Stage(random)];
  [converging.world.protects, byHand.world.protects] = ["careful", "none"];
  const first = randomBlocks(random);
  const grown = first.map((block) => ({
    ...block,
    size: random.below(2),
    instances: block.instances + random.below(2),
  }));
  const lateKeys = new Set(first.filter(() => random.chance(0.6)).map(({ name }) => name));
  const converge = async (blocks) => {
    converging.configure(blocks, lateKeys);
    if (!(await converging.apply({ converge: true }))) return false;
    await converging.checkSettled();
    converging.check("the world after converging", converging.world.describe(), byHand.world.describe());
    return true;
  };
  for (const blocks of [first, grown]) {
    byHand.configure(blocks, lateKeys);
    // Each stage takes in one more block, whose keys the earlier stages have made known.
    for (let count = 1; count <= blocks.length; count++)
      await byHand.apply({ targets: blocks.slice(0, count).map(addressOf) });
    if (!(await converge(blocks))) return;
  }
  // An edit may move objects, which no stage could take in halves. With its keys written out it needs only one.
  const edited = edit(grown, random);
  byHand.configure(edited);
  await byHand.apply();
  await converge(edited);
}

const block = (name, kind, fields) => ({
  ...{ name, kind, repetition: "count", instances: 2, size: 0, shape: 0, careful: false, references: [] },
  ...fields,
});

test.each([
  ["a replaced object's", { shape: 1, careful: true }, true],
  ["a dropped create_before_destroy object's", { instances: 1, careful: true }, true],
  ["a dropped object's", { instances: 1 }, false],
])("when keys wait for a read that depends on %s delete (%j), converging succeeds: %p", async (_, change, succeeds) => {
  const stage = new Stage(randomFrom(0));
  stage.world.protects = "careful";
  const users = [
    block("b1", "data", { references: [{ to: "b0", via: "depends_on" }] }),
    block("b2", "resource", { references: ["b0", "b1"].map((to) => ({ to, via: "needs" })) }),
  ];
  const converge = (fields) => {
    stage.configure([block("b0", "resource", fields), ...users], new Set(["b2"]));
    return stage.apply({ converge: true });
  };
  await converge({ careful: change.careful ?? false });
  const before = stage.world.describe();
  expect(await converge(change)).toBe(succeeds);
  if (succeeds) await stage.checkSettled();
  else expect(stage.world.describe()).toEqual(before);
});

function inBatches(name, cases, play) {
  const starts = Array.from({ length: Math.ceil(cases / BATCH) }, (_, batch) => FIRST + batch * BATCH);
  test.each(starts)(`${name}, from case %i`, async (start) => {
    const failures = [];
    for (let seed = start; seed < Math.min(start + BATCH, FIRST + cases); seed++) {
      await play(seed).catch(({ message }) =>
        failures.push(`case ${seed}: ${failures.length === 0 ? message : message.split("\n", 1)[0]}`),
      );
    }
    expect(failures.join("\n")).toBe("");
  });
}

inBatches("edits and failures keep the order and the state", CASES, playEdits);
inBatches("converging reaches the world that stages by hand do", Math.ceil(CASES / 6), playDeferral);

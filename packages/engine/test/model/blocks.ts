// Random configurations, as a list of blocks in which each refers only to earlier ones, and random edits of them.

export function randomBlocks(random) {
  const blocks = [];
  for (let count = 2 + random.below(5); count > 0; count--) addBlock(blocks, random);
  return blocks;
}

function randomReference(earlier, random) {
  return {
    to: random.pick(earlier).name,
    via: random.pick(["needs", "needs", "pins", "pins", "depends_on"]),
    indexed: random.chance(0.5),
  };
}

function addBlock(blocks, random) {
  const references =
    blocks.length === 0 ? [] : Array.from({ length: random.below(3) }, () => randomReference(blocks, random));
  blocks.push({
    name: `b${Math.max(-1, ...blocks.map(({ name }) => Number(name.slice(1)))) + 1}`,
    kind: random.pick(["resource", "resource", "resource", "data", "module"]),
    repetition: random.pick(["single", "count", "for_each"]),
    instances: random.below(4),
    size: 0,
    shape: 0,
    careful: random.chance(0.3),
    references,
  });
}

const EDITS = [
  (block) => block.size++,
  (block) => block.shape++,
  (block) => block.shape++,
  (block, random) => (block.instances = random.below(4)),
  (block, random) => (block.repetition = random.pick(["single", "count", "for_each"])),
  (block) => (block.careful = !block.careful),
  (block) => block.references.pop(),
  (block, random, blocks) => block.references.push(randomReference(blocks, random)),
  (block, random, blocks) => addBlock(blocks, random),
  (block, random, blocks) => blocks.length > 1 && blocks.splice(blocks.indexOf(block), 1),
  // Reverses a dependency.
  (block, random, blocks) => {
    const [earlier] = blocks.splice(random.below(blocks.indexOf(block)), 1);
    blocks.push(earlier);
    earlier.references.push({ ...randomReference(blocks, random), to: block.name });
  },
];

export function edit(original, random) {
  const blocks = JSON.parse(JSON.stringify(original));
  for (let count = 1 + random.below(3); count > 0; count--) random.pick(EDITS)(random.pick(blocks), random, blocks);
  blocks.forEach(
    (block, at) =>
      (block.references = block.references.filter(({ to }) => blocks.slice(0, at).some(({ name }) => name === to))),
  );
  return blocks;
}

export function addressOf({ kind, name }) {
  return { resource: `model_thing.${name}`, data: `data.model_lookup.${name}`, module: `module.${name}` }[kind];
}

export function describeBlock({ name, kind, repetition, instances, size, shape, careful, references }) {
  const uses = references.map(({ to, via, indexed }) => `${via} ${to}${indexed ? "[i]" : ""}`);
  return `  ${kind} ${name}: ${[`${repetition} ${instances}`, `size ${size}`, `shape ${shape}`, ...(careful ? ["careful"] : []), ...uses].join(", ")}`;
}

/** An expression for the ids that a block stands for: all of them, or those of the one instance that matches the user's. */
function idsOf(block, user, indexed) {
  const address = addressOf(block);
  const of = (instance) =>
    ({ resource: `[${instance}.id]`, data: `${instance}.found`, module: `${instance}.ids` })[block.kind];
  if (block.repetition === "single") return of(address);
  if (!indexed || block.instances === 0 || user.repetition === "single")
    return `flatten([for each in ${address} : ${of("each")}])`;
  const index = `${user.repetition === "count" ? "count.index" : "each.value"} % ${block.instances}`;
  return of(block.repetition === "count" ? `${address}[${index}]` : `${address}["k\${${index}}"]`);
}

const lifecycle = ({ careful }) => `lifecycle { create_before_destroy = ${careful} }`;

/** `lateKeys` names the blocks whose keys wait for the ids that they refer to. */
export function filesOf(blocks, lateKeys = new Set()) {
  const files = {};
  const byName = new Map(blocks.map((block) => [block.name, block]));
  const main = blocks.map((block) => {
    const { name, kind, repetition, size, shape } = block;
    const through = (via) => block.references.filter((reference) => reference.via === via);
    const list = (via) => `flatten([${through(via).map(({ to, indexed }) => idsOf(byName.get(to), block, indexed))}])`;
    const awaited = lateKeys.has(name) ? block.references.map(({ to }) => idsOf(byName.get(to), block, false)) : [];
    const count = `${block.instances} + (md5(jsonencode([${awaited}])) == "" ? 1 : 0)`;
    const repeat = {
      single: "",
      count: `count = ${count}`,
      for_each: `for_each = { for i in range(${count}) : "k\${i}" => i }`,
    }[repetition];
    const key = { single: "0", count: "${count.index}", for_each: "${each.value}" }[repetition];
    const common = [repeat, `depends_on = [${through("depends_on").map(({ to }) => addressOf(byName.get(to)))}]`];
    const inputs = [`name = "${name}.${key}"`, `needs = ${list("needs")}`, `pins = ${list("pins")}`];
    const own = [`block = "${name}"`, `size = ${size}`, `shape = ${shape}`, lifecycle(block)];
    if (kind === "data")
      return [`data "model_lookup" "${name}" {`, ...common, `ids = concat(${list("needs")}, ${list("pins")})`, "}"];
    if (kind === "resource") return [`resource "model_thing" "${name}" {`, ...common, ...inputs, ...own, "}"];
    files[`${name}/main.tf`] = [
      ...["name", "needs", "pins"].map((variable) => `variable "${variable}" {}`),
      ...[
        'resource "model_thing" "lower" {',
        'name = "${var.name}.lower"',
        "needs = var.needs",
        "pins = var.pins",
        ...own,
        "}",
      ],
      ...[
        'resource "model_thing" "upper" {',
        'name = "${var.name}.upper"',
        "needs = []",
        "pins = [model_thing.lower.id]",
        `block = "${name}"`,
        lifecycle(block),
        "}",
      ],
      'output "ids" { value = [model_thing.upper.id] }',
    ].join("\n");
    return [`module "${name}" {`, `source = "./${name}"`, ...common, ...inputs, "}"];
  });
  return { ...files, "main.tf": main.flat().filter(Boolean).join("\n") };
}

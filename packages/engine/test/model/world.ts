import { blockType, defineProviderSchema } from "@yuba/providers";
import {
  decodeJson,
  listType,
  objectValue,
  stringType,
  stringValue,
  toPlain,
  unknownValue,
  identical,
} from "@yuba/values";

const ids = listType(stringType);
const schema = defineProviderSchema({
  resources: {
    // Changing `shape` or `pins` replaces a thing; changing `size` or `needs` updates it.
    model_thing: {
      attributes: {
        id: { type: stringType, computed: true },
        block: stringType,
        name: stringType,
        size: stringType,
        shape: stringType,
        needs: ids,
        pins: ids,
      },
    },
  },
  dataSources: { model_lookup: { attributes: { ids, found: { type: ids, computed: true } } } },
});
const thingType = blockType(schema.resource("managed", "model_thing").block);

const fine = { diagnostics: [] };
const refused = [{ severity: "error", summary: "Injected failure", detail: "" }];
const withAttribute = (object, name, value) => objectValue([...new Map(object.entries).set(name, value)]);

/** The real objects, behind a provider that fails when told to and notes every call that came out of order. */
export class World {
  things = new Map();
  calls = [];
  violations = [];
  failureOdds = 0;
  /** A plan that leaves some users of a thing out cannot delete them first, so it promises less. */
  protects = "all";
  /** The blocks that say create_before_destroy in the configuration being applied. */
  #careful = new Set();
  #made = 0;
  #random;

  constructor(random) {
    this.#random = random;
  }

  /** A thing keeps the promise of create_before_destroy only while its block has made it ever since. */
  expect(blocks) {
    this.#careful = new Set(blocks.filter(({ careful }) => careful).map(({ name }) => name));
    const careless = new Set(blocks.filter(({ careful }) => !careful).map(({ name }) => name));
    for (const thing of this.things.values()) if (careless.has(thing.block)) thing.careful = false;
  }

  /** What exists, with names in place of ids, so that two worlds can be compared. */
  describe() {
    const names = (list) => list.map((id) => this.things.get(id)?.name).join();
    return [...this.things.values()]
      .map(({ name, size, shape, needs, pins }) => `${name} ${size} ${shape} ${names(needs)} ${names(pins)}`)
      .sort();
  }

  provider = () => ({
    schema: async () => schema,
    validateConfig: async () => fine,
    configure: async () => fine,
    validateResource: async () => fine,
    upgrade: async ({ stored }) => ({ ...fine, value: decodeJson(stored.json, thingType) }),
    refresh: async ({ prior }) => ({ ...fine, value: prior }),
    plan: async ({ prior, next }) => {
      if (prior.kind === "null") return { ...fine, value: withAttribute(next, "id", unknownValue(stringType)) };
      const forcing = ["shape", "pins"].filter((name) => !identical(prior.entries.get(name), next.entries.get(name)));
      return { ...fine, value: next, requiresReplace: forcing.map((name) => [{ kind: "attribute", name }]) };
    },
    apply: (request) => this.#apply(request),
    read: async ({ config }) => {
      await this.#dawdle();
      this.#requireAll("read", toPlain(config).ids);
      return { ...fine, value: withAttribute(config, "found", config.entries.get("ids")) };
    },
    stop: async () => {},
    close: async () => {},
  });

  async #dawdle() {
    for (let turns = this.#random.below(3); turns > 0; turns--) await new Promise((resolve) => setImmediate(resolve));
  }

  #requireAll(what, needed) {
    for (const id of needed)
      if (!this.things.has(id)) this.violations.push(`${what} needs ${id}, which does not exist`);
  }

  async #apply({ prior, next }) {
    const action = prior.kind === "null" ? "create" : next.kind === "null" ? "delete" : "update";
    const value =
      action === "create"
        ? withAttribute(next, "id", stringValue(`id${++this.#made}`))
        : action === "delete"
          ? prior
          : next;
    const thing = toPlain(value);
    const what = `${action} ${thing.name} (${thing.id})`;
    // The rules are checked as a call begins and its effect comes as it ends, so overlapping calls are caught too.
    if (action !== "create") this.#requireAll(what, [thing.id]);
    if (action !== "delete") this.#requireAll(what, [...thing.needs, ...thing.pins]);
    else this.#requireUnused(what, thing.id);
    await this.#dawdle();

    const fails = this.#random.chance(this.failureOdds);
    const halfMade = fails && action === "create" && this.#random.chance(0.5);
    this.calls.push(fails ? `${what} fails${halfMade ? " after making it" : ""}` : what);
    if (fails && !halfMade) return { value: prior, diagnostics: refused };
    if (action === "delete") this.things.delete(thing.id);
    else this.things.set(thing.id, { ...thing, careful: this.#careful.has(thing.block) });
    return { value: action === "delete" ? next : value, diagnostics: fails ? refused : [] };
  }

  /** Without create_before_destroy, a thing goes before what merely needs it is updated: that is the language's order. */
  #requireUnused(what, id) {
    const careful = this.things.get(id)?.careful;
    if (this.protects === "none" || (this.protects === "careful" && !careful)) return;
    for (const other of this.things.values()) {
      if (other.pins.includes(id) || (careful && other.needs.includes(id)))
        this.violations.push(`${what} while ${other.name} (${other.id}) uses it`);
    }
  }
}

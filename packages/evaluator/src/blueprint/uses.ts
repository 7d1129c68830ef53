import {
  formatResourceName,
  formatSubject,
  parseReference,
  type InstanceKey,
  type Referent,
  type Subject,
} from "@yuba/addresses";
import { didYouMean, error, rangeText, type Diagnostic, type SourceRange } from "@yuba/diagnostics";
import { functionCalls, literalExpression, references } from "@yuba/hcl";
import type { Body, Expression, FunctionCall, Reference, Step, Traversal } from "@yuba/hcl";
import { bodyReferences, checkTraversal, type BlockSchema } from "@yuba/providers";
import { numberValue, stringValue } from "@yuba/values";
import type { Binding, Declaration, ModuleBlueprint, ResourceDeclaration, Uses } from "./declarations.js";
import { bindProvider } from "./provider-binding.js";

/** Where an expression stands, which decides the names that it may use. */
export interface Surroundings {
  readonly repetition?: "count" | "for_each" | "enabled";
  /** The resource whose block this is. */
  readonly owner?: ResourceDeclaration;
  /** The owner's own object is at hand, as `self` and under its name. */
  readonly self?: boolean;
  /** The owner may be named although its object is not at hand. */
  readonly mayNameOwner?: boolean;
  readonly check?: string;
  /** In a variable's validation, which may read other variables before they are validated themselves. */
  readonly validation?: boolean;
  /** In a module call, where a misplaced `count` or `each` is found only when planning. */
  readonly call?: boolean;
  /** Names that the caller supplies itself. */
  readonly supplied?: { has(name: string): boolean };
}

/** What people write for the start of a reference, which would otherwise be a resource's type. */
const MISSPELT_ROOTS = new Map([
  ["vars", "var"],
  ["variable", "var"],
  ["variables", "var"],
  ["locals", "local"],
  ["modules", "module"],
]);

const FIXED_NAMES = {
  count: ["index"],
  each: ["key", "value"],
  path: ["module", "root", "cwd"],
  terraform: ["workspace", "applying"],
  tofu: ["workspace", "applying"],
};

/** Calls whose result may differ between picking an instance and using it. */
const UNREPEATABLE_CALL = /^(core::)?(uuid|timestamp|bcrypt)$|^provider::/;

const FILE_READING_CALL = /^(core::)?(file|template)|^provider::/;

/** Gathers what expressions in one module use, checks those references, and notes the declarations that they need. */
export class UsesCollector {
  readonly #module: ModuleBlueprint;
  readonly #uses: Uses;
  readonly #needs: Declaration[];
  readonly #seen = new Set<string>();

  constructor(module: ModuleBlueprint, uses: Uses, needs: Declaration[]) {
    this.#module = module;
    this.#uses = uses;
    this.#needs = needs;
  }

  expression(expression: Expression | undefined, setting: Surroundings = {}): void {
    if (expression) this.#add(references(expression), functionCalls(expression), setting);
  }

  body(body: Body, block: BlockSchema, setting: Surroundings = {}): void {
    const found = bodyReferences(body, block);
    this.#add(found.references, found.calls, setting);
  }

  /** Gives the declarations that are named whole. As in OpenTofu, one that is named with a key holds back no read. */
  dependsOn(traversals: readonly Traversal[], setting: Surroundings = {}): Declaration[] {
    return traversals.flatMap((traversal) => {
      const referent = this.#parse(traversal);
      if (!referent) return [];
      const { subject, rest } = referent;
      if (rest[0])
        this.#refuse(
          "Invalid depends_on reference",
          `Name the whole of ${formatSubject(subject)}, not one of its attributes.`,
          rest[0].range,
        );
      const binding = this.#bind({ ...referent, rest: [] }, undefined, { ...setting, mayNameOwner: true });
      if (!binding) return [];
      const named = this.#keep(binding);
      return "key" in subject && subject.key !== undefined ? [] : named;
    });
  }

  #add(found: readonly Reference[], calls: readonly FunctionCall[], setting: Surroundings): void {
    for (const reference of found) {
      const referent = setting.supplied?.has(reference.root) ? undefined : this.#parse(reference);
      const binding = referent && this.#bind(referent, reference.computedIndex?.key, setting);
      if (binding) this.#keep(binding);
    }
    for (const call of calls) if (call.name.startsWith("provider::")) this.#addFunction(call);
    this.#uses.readsFiles ||= calls.some(({ name }) => FILE_READING_CALL.test(name));
    // A key is longer than any key inside it.
    const size = (binding: Binding): number =>
      binding.kind === "value" || !binding.key
        ? 0
        : binding.key.kind === "literal"
          ? 0
          : rangeText(binding.key.range).length;
    this.#uses.bindings.sort((a, b) => size(a) - size(b));
  }

  #parse(traversal: Traversal): Referent | undefined {
    const { value, diagnostics } = parseReference(traversal);
    this.#uses.problems.push(...diagnostics);
    return value;
  }

  #refuse(
    summary: string,
    detail: string,
    range: SourceRange,
    problems: Diagnostic[] = this.#uses.problems,
  ): undefined {
    problems.push(error(summary, detail, range));
    return undefined;
  }

  #keep(binding: Binding): Declaration[] {
    const needed = neededBy(binding);
    const key = binding.kind === "value" ? undefined : binding.key;
    const picked = key && (key.kind === "literal" ? `${key.range.start}` : rangeText(key.range));
    const identity = `${binding.target.address} ${binding.kind === "value" ? binding.target.kind : picked} ${binding.kind === "module" ? binding.output : ""}`;
    if (!this.#seen.has(identity)) {
      this.#seen.add(identity);
      this.#uses.bindings.push(binding);
      this.#needs.push(...needed);
    }
    return needed;
  }

  #bind(referent: Referent, computedKey: Expression | undefined, setting: Surroundings): Binding | undefined {
    const { subject, rest, range } = referent;
    const steady =
      computedKey && !functionCalls(computedKey).some(({ name }) => UNREPEATABLE_CALL.test(name))
        ? computedKey
        : undefined;
    switch (subject.kind) {
      case "var":
        return this.#bindValue(
          setting.validation ? this.#module.inputs : this.#module.variables,
          subject.name,
          "input variable",
          range,
        );
      case "local":
        return this.#bindValue(this.#module.locals, subject.name, "local value", range);
      case "module":
        return this.#bindModule(subject, referent, steady);
      case "resource":
        return this.#bindResource(subject, referent, steady, setting);
      case "self":
        if (!setting.self)
          return this.#refuse(
            'Misplaced "self"',
            '"self" can be used only in a resource\'s provisioners, connections and postconditions.',
            range,
          );
        this.#checkAttributes(setting.owner!, rest);
        return undefined;
      default:
        this.#checkFixed(subject.kind, subject.name, range, setting);
        return undefined;
    }
  }

  #bindValue(
    table: ReadonlyMap<string, Extract<Binding, { kind: "value" }>["target"]>,
    name: string,
    noun: string,
    range: SourceRange,
  ): Binding | undefined {
    const target = table.get(name);
    if (target) return { kind: "value", target };
    return this.#refuse(
      `Undeclared ${noun}`,
      `${this.#place()} declares no ${noun} named "${name}".${didYouMean(name, table.keys()) || ` Declare it in a "${noun === "local value" ? "locals" : "variable"}" block.`}`,
      range,
    );
  }

  #checkFixed(root: keyof typeof FIXED_NAMES, name: string, range: SourceRange, setting: Surroundings): void {
    const problems = setting.call && FIXED_NAMES[root].includes(name) ? this.#uses.lateProblems : this.#uses.problems;
    const argument = root === "count" ? "count" : root === "each" ? "for_each" : undefined;
    if (!FIXED_NAMES[root].includes(name)) {
      this.#refuse(
        `Unknown attribute of "${root}"`,
        `"${root}" has no attribute "${name}". It has: ${FIXED_NAMES[root].join(", ")}.`,
        range,
      );
    } else if (argument && setting.repetition !== argument) {
      const detail = `${root}.${name} exists only inside a block that sets "${argument}", and not in that argument itself.`;
      this.#refuse(`Reference to "${root}" without ${argument}`, detail, range, problems);
    }
  }

  #bindModule(
    subject: Extract<Subject, { kind: "module" }>,
    { rest, range }: Referent,
    computedKey: Expression | undefined,
  ): Binding | undefined {
    const target = this.#module.children.get(subject.name);
    if (!target) {
      const detail = `${this.#place()} has no module call named "${subject.name}".${didYouMean(subject.name, this.#module.children.keys())}`;
      return this.#refuse("Undeclared module", detail, range);
    }
    const repeated = isRepeated(target.configuration.call?.repetition?.kind);
    // Under for_each, `module.a.b` picks the instance "b".
    const [key, output] =
      repeated && subject.key === undefined ? [subject.output, nameOf(rest[0])] : [subject.key, subject.output];
    if (!repeated) return { kind: "module", target, output: key === undefined ? output : undefined };
    return key === undefined
      ? { kind: "module", target, key: computedKey }
      : { kind: "module", target, key: literalKey(key, range), output };
  }

  #bindResource(
    subject: Extract<Subject, { kind: "resource" }>,
    { rest, range }: Referent,
    computedKey: Expression | undefined,
    setting: Surroundings,
  ): Binding | undefined {
    const name = formatResourceName(subject.resource);
    const target = this.#module.resources.get(name);
    if (!target) {
      const others = ["", "data.", "ephemeral."].map(
        (mode) => `${mode}${subject.resource.type}.${subject.resource.name}`,
      );
      const otherMode = others.find((other) => this.#module.resources.has(other));
      const root = MISSPELT_ROOTS.get(subject.resource.type);
      const meant = otherMode ?? (root && `${root}.${subject.resource.name}`);
      const hint = meant
        ? ` Did you mean ${meant}?`
        : didYouMean(name, this.#module.resources.keys()) ||
          " Declare it here, or if another module has it, pass its value through a variable or an output.";
      return this.#refuse("Undeclared resource", `${this.#place()} declares no ${name}.${hint}`, range);
    }
    const { repetition, check } = target.resource;
    const repeated = isRepeated(repetition?.kind);
    if (check !== undefined && check !== setting.check) {
      return this.#refuse(
        "Data source belongs to a check",
        `${name} belongs to check "${check}", and can be used only there.`,
        range,
      );
    }
    if (repeated && subject.key === undefined && rest.length > 0) {
      const example = repetition?.kind === "count" ? "count.index" : "each.key";
      return this.#refuse(
        "Instance key needed",
        `${name} has "${repetition?.kind}" set, so pick one instance first, as in ${name}[${example}].`,
        range,
      );
    }
    if (!repeated && subject.key !== undefined) {
      return this.#refuse(
        "Resource has no keys",
        `${name} has neither "count" nor "for_each", so it has no keys. Remove the index.`,
        range,
      );
    }
    this.#checkAttributes(target, rest);
    const key = !repeated ? undefined : subject.key === undefined ? computedKey : literalKey(subject.key, range);
    if (target !== setting.owner) return { kind: "resource", target, key };
    if (setting.self && key) return { kind: "resource", target, key, sibling: true };
    if (setting.self || setting.mayNameOwner) return undefined;
    return this.#refuse(
      "Resource refers to itself",
      `The configuration of ${name} cannot refer to ${name} itself. Put a shared value in a local, or in a provisioner or postcondition use "self".`,
      range,
      this.#uses.lateProblems,
    );
  }

  #checkAttributes({ schema }: ResourceDeclaration, steps: readonly Step[]): void {
    for (const found of schema ? checkTraversal(schema.block, steps) : []) {
      if (found.code === "deprecated" && this.#module.ignoresDeprecations) continue;
      const othersToMend = found.code === "deprecated" && this.#module.remote;
      this.#uses.problems.push(othersToMend ? { ...found, code: "deprecated-remote" } : found);
    }
  }

  #addFunction({ name: fullName, range }: FunctionCall): void {
    if (this.#uses.functions.has(fullName)) return;
    const [, localName = "", ...rest] = fullName.split("::");
    const [name, alias, extra] = rest.reverse();
    if (name === undefined || extra !== undefined) {
      return this.#refuse(
        "Invalid function name",
        "Call a provider's function as provider::NAME::FUNCTION, or provider::NAME::ALIAS::FUNCTION.",
        range,
      );
    }
    const required = this.#module.configuration.module.requiredProviders.get(localName);
    if (!required) {
      return this.#refuse(
        "Undeclared provider",
        `Add "${localName}" to this module's required_providers to call its functions.`,
        range,
      );
    }
    const provider = bindProvider(this.#module, required.source, alias) ?? bindProvider(this.#module, required.source)!;
    this.#uses.functions.set(fullName, { name, provider });
    this.#needs.push(provider.declaration);
  }

  #place(): string {
    return this.#module.address || "The root module";
  }
}

export function isRepeated(kind: Surroundings["repetition"]): kind is "count" | "for_each" {
  return kind === "count" || kind === "for_each";
}

function nameOf(step: Step | undefined): string | undefined {
  return step?.kind === "attribute" ? step.name : undefined;
}

function literalKey(key: NonNullable<InstanceKey>, range: SourceRange): Expression {
  return literalExpression(typeof key === "number" ? numberValue(key) : stringValue(key), range);
}

function neededBy(binding: Binding): Declaration[] {
  if (binding.kind === "resource" && binding.sibling) return [];
  if (binding.kind !== "module") return [binding.target];
  const { target, output } = binding;
  return [output === undefined ? target.whole! : (target.outputs.get(output) ?? target.expansion!)];
}

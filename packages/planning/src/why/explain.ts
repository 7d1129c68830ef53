import { formatAddress, formatDeclaration, type InstanceAddress } from "@yuba/addresses";
import type { SourceRange } from "@yuba/diagnostics";
import { Relations, removalOf, type Blueprint, type ResourceDeclaration } from "@yuba/evaluator";
import type { Expression } from "@yuba/hcl";
import type { OutputChange, Plan, ResourceChange } from "@yuba/plans";
import { bodyExpressions } from "@yuba/providers";
import { identical, isMapping, valueAt, type Value } from "@yuba/values";
import { nameOf } from "../decision.js";
import { changedParts } from "./narrow.js";
import { ALL, identityOf, sourcesOf, type Lead, type Source } from "./sources.js";
import { ACTIONS, REASONS, describeChange } from "./wording.js";

/** One link in the chain from a change to its root causes. It is plain JSON, and never holds a secret. */
export interface Cause {
  /**
   * A root cause is a "drift", "configuration", "function", "data" or "provider"; or a "reason" with nothing under it.
   * Under a "configuration" are the inputs that may have changed, each a "variable", "function" or "data".
   */
  readonly kind:
    | "change"
    | "attribute"
    | "reason"
    | "variable"
    | "drift"
    | "configuration"
    | "function"
    | "data"
    | "provider"
    | "more";
  readonly text: string;
  readonly address?: string;
  /** Where a `terraform_remote_state` is the cause: the output that is used, if the reference names one. */
  readonly output?: string;
  readonly location?: { readonly filename: string; readonly line: number };
  readonly because: readonly Cause[];
}

type ResourceSource = Extract<Source, { kind: "resource" }>;

const OUTPUT_ACTIONS = {
  "no-op": "stays as it is",
  create: "is new",
  update: "changes",
  delete: "is removed",
} as const;

/** What an expression uses that is known to have changed, and what may have. A state keeps no variable and no file. */
interface Inputs {
  readonly changed: Cause[];
  readonly possible: Cause[];
}

const MOST_INSTANCES = 5;
const DEEPEST = 100;

function cause(
  kind: Cause["kind"],
  text: string,
  range?: SourceRange,
  because: readonly Cause[] = [],
  address?: string,
): Cause {
  const place = range && { filename: range.file.name, line: range.file.lineAt(range.start) };
  return { kind, text, ...(address && { address }), ...(place && { location: place }), because };
}

const attributeOf = (object: Value, name: string): Value | undefined => valueAt(object, [{ kind: "attribute", name }]);

function differs({ before, after }: ResourceChange, name?: string): boolean {
  const [from, to] = name === undefined ? [before, after] : [attributeOf(before, name), attributeOf(after, name)];
  return !from || !to || !identical(from, to);
}

/** Traces the changes of one plan to their causes, by following the configuration's references. */
export class Explainer {
  readonly #blueprint: Blueprint;
  readonly #changes = new Map<string, ResourceChange>();
  readonly #drift = new Map<string, ResourceChange>();
  readonly #reads: Plan["changedReads"];
  /** By block: the instances that change, have drifted or were read with other values. */
  readonly #disturbed = new Map<string, Map<string, InstanceAddress>>();
  readonly #behind = new Map<string, readonly string[]>();
  #relations: Relations | undefined;
  #told = new Set<string>();

  constructor(blueprint: Blueprint, plan: Plan) {
    this.#blueprint = blueprint;
    this.#reads = plan.changedReads;
    const disturb = (address: InstanceAddress): void => {
      const block = formatDeclaration(address);
      this.#disturbed.set(block, (this.#disturbed.get(block) ?? new Map()).set(formatAddress(address), address));
    };
    for (const name of plan.changedReads?.keys() ?? []) disturb(plan.priorState.instances.get(name)!.address);
    for (const [group, into] of [
      [plan.changes, this.#changes],
      [plan.drift, this.#drift],
    ] as const) {
      for (const change of group) {
        if (change.action === "no-op" || change.action === "open" || change.deposed) continue;
        into.set(formatAddress(change.address), change);
        disturb(change.address);
      }
    }
  }

  explain(change: ResourceChange): Cause {
    this.#told = new Set();
    return this.#change(change, 0);
  }

  /** What a root output's value comes from. */
  explainOutput({ name, action, after }: OutputChange): Cause {
    this.#told = new Set();
    const declaration = this.#blueprint.root.outputs.get(name);
    const leads = declaration && action !== "delete" ? [{ expression: declaration.output.value, modules: [] }] : [];
    const text = `output.${name} ${OUTPUT_ACTIONS[action]}`;
    const because = action === "no-op" ? [] : hedged(this.#inputs(leads, 0, !after.whollyKnown));
    return cause("change", text, declaration?.output.range, because, `output.${name}`);
  }

  /** `only` narrows it to the attribute that something else uses. */
  #change(change: ResourceChange, depth: number, only?: string): Cause {
    const name = nameOf(change);
    const declaration = this.#blueprint.resources.get(formatDeclaration(change.address));
    const range = declaration?.range ?? removalOf(this.#blueprint, formatDeclaration(change.address))?.block.range;
    const text = `${name} ${ACTIONS[change.action]}`;
    const told = this.#told.has(`${name} ${only}`);
    this.#told.add(`${name} ${only}`);
    if (told || depth > DEEPEST)
      return cause("change", `${text} (${told ? "see above" : "ask about it for more"})`, range, [], name);
    return cause("change", text, range, this.#reasons(change, declaration, depth + 1, only), name);
  }

  #reasons(
    change: ResourceChange,
    declaration: ResourceDeclaration | undefined,
    depth: number,
    only?: string,
  ): Cause[] {
    const { address, action, reason, deposed, previousAddress, importing } = change;
    if (deposed) return [cause("reason", "an earlier run replaced it and did not get to delete it")];
    if (action === "no-op" || action === "open") {
      const note = importing
        ? "it is imported"
        : previousAddress && `it has moved from ${formatAddress(previousAddress)}`;
      return note ? [cause("reason", note)] : [];
    }
    const stated = reason
      ? REASONS[reason]
      : action === "delete" || action === "forget"
        ? "the plan is to destroy it"
        : undefined;
    if (stated) return [this.#stated(stated, change, declaration, depth)];
    if (!declaration) return [];
    if (action !== "create") return this.#attributes(change, declaration, depth, only);
    if (this.#drift.has(formatAddress(address)))
      return [cause("drift", "it was deleted outside Yuba", declaration.range)];
    const leads = this.#repetitionLeads(address, declaration);
    return [
      cause(
        "configuration",
        "the configuration has it and the state does not",
        leads.at(-1)?.expression.range ?? declaration.range,
        hedged(this.#inputs(leads, depth)),
      ),
    ];
  }

  #stated(
    text: string,
    { address, reason }: ResourceChange,
    declaration: ResourceDeclaration | undefined,
    depth: number,
  ): Cause {
    if (declaration && reason === "replace_by_triggers") {
      const triggers = declaration.resource.replaceTriggeredBy;
      return cause(
        "reason",
        text,
        triggers[0]?.range,
        this.#inputs(
          triggers.map((expression) => this.#lead(expression, address, declaration)),
          depth,
        ).changed,
      );
    }
    if (declaration && reason === "read_because_dependency_pending") {
      this.#relations ??= new Relations(this.#blueprint);
      const pending = this.#relations
        .heldBackBy(declaration)
        .flatMap((other) => [...(this.#disturbed.get(other.address)?.keys() ?? [])]);
      return cause(
        "reason",
        text,
        declaration.range,
        some(
          pending.flatMap((name) => this.#changes.get(name) ?? []),
          (other) => this.#change(other, depth),
        ),
      );
    }
    const leads = declaration && reason?.startsWith("delete_") ? this.#repetitionLeads(address, declaration) : [];
    return cause("reason", text, leads.at(-1)?.expression.range, hedged(this.#inputs(leads, depth)));
  }

  /** The expressions that decide whether an instance exists: its modules' `count` and the like, and then its own. */
  #repetitionLeads({ module }: InstanceAddress, { resource }: ResourceDeclaration): Lead[] {
    const leads = module.map((_, depth) => {
      const called = this.#blueprint.module(module.slice(0, depth + 1).map(({ name }) => name));
      return { expression: called?.expansion?.call.repetition?.expression, modules: module.slice(0, depth) };
    });
    return [...leads, { expression: resource.repetition?.expression, modules: module }].filter(
      (lead): lead is Lead & { modules: typeof module } => lead.expression !== undefined,
    );
  }

  #lead(expression: Expression, { module, key }: InstanceAddress, { resource }: ResourceDeclaration): Lead {
    return { expression, modules: module, key, repetition: resource.repetition?.expression };
  }

  #attributes(change: ResourceChange, declaration: ResourceDeclaration, depth: number, only?: string): Cause[] {
    const { address, action, before, after, replacePaths } = change;
    const { block } = declaration.schema!;
    const written = bodyExpressions(declaration.resource.body, block);
    const forcing = new Set(replacePaths.flatMap(([step]) => (step?.kind === "attribute" ? step.name : [])));
    const changed = [...(isMapping(after) ? after.entries : [])]
      .filter(([name, value]) =>
        action === "read"
          ? written.has(name) && !value.whollyKnown
          : differs(change, name) && (written.has(name) || value.whollyKnown),
      )
      .map(([name]) => name);
    const names = forcing.size > 0 ? [...forcing] : only !== undefined && changed.includes(only) ? [only] : changed;
    if (names.length === 0)
      return [cause("provider", "its provider plans new values for attributes that it computes", declaration.range)];

    const drift = this.#drift.get(formatAddress(address));
    return names.map((name) => {
      const [old, value] = [attributeOf(before, name), attributeOf(after, name)];
      const whole = written.get(name) ?? [];
      const expressions = block.attributes.has(name) ? whole.flatMap((one) => changedParts(one, old, value)) : whole;
      const range = (expressions[0] ?? whole[0] ?? declaration).range;
      const inputs = this.#inputs(
        expressions.map((expression) => this.#lead(expression, address, declaration)),
        depth,
        value?.whollyKnown === false,
      );
      const drifted = drift && differs(drift, name) ? [cause("drift", `it was changed outside Yuba`, range)] : [];
      // A value that only goes back to what the state had needs no other cause.
      const restored = drift && drifted.length > 0 && !differs({ ...change, before: drift.before }, name);
      const configured =
        whole.length > 0
          ? evaluated(inputs, range)
          : [cause("configuration", "the configuration does not set it", range)];
      const because = restored ? drifted : [...drifted, ...configured];
      return cause(
        "attribute",
        `${name} ${describeChange(old, value)}${forcing.has(name) ? ", which forces replacement" : ""}`,
        range,
        because,
      );
    });
  }

  /** Of an unknown value, only what is itself unknown can be the cause. */
  #inputs(leads: readonly Lead[], depth: number, unknown = false): Inputs {
    const changed: Cause[] = [];
    const possible: Cause[] = [];
    for (const source of sourcesOf(this.#blueprint, leads)) {
      if (source.kind === "variable") {
        // Its value is left out: it may be a secret that only the attribute which takes it is marked as.
        const { name, range } = source.variable;
        possible.push(cause("variable", `var.${name}`, range, [], `var.${name}`));
      } else if (source.kind === "resource") {
        const { address, resource, range } = source.declaration;
        const output = source.attribute === "outputs" && resource.type === "terraform_remote_state" && source.member;
        changed.push(...this.#instances(source, depth).map((found) => (output ? { ...found, output } : found)));
        if (resource.mode === "data" && !this.#reads) possible.push(cause("data", address, range, [], address));
      } else if (source.name.includes("file")) {
        possible.push(cause("function", `the files that ${source.name}() reads`, source.range));
      } else {
        changed.push(
          cause("function", `it calls ${source.name}(), which gives a new value in every run`, source.range),
        );
      }
    }
    return { changed, possible: unknown ? [] : possible };
  }

  /** The instances behind a reference that change or have drifted. Many changes may share one reference to a whole block. */
  #disturbedBehind(source: ResourceSource): readonly string[] {
    const { declaration, modules, key, attribute } = source;
    const block = this.#disturbed.get(declaration.address) ?? new Map<string, InstanceAddress>();
    const matters = (name: string): boolean =>
      [this.#changes.get(name), this.#drift.get(name)].some((found) => found && differs(found, attribute)) ||
      (this.#reads?.get(name)?.some((one) => (attribute ?? one) === one) ?? false);
    if (key !== ALL && modules.every((step) => step.key !== ALL)) {
      return [formatAddress({ ...declaration.resource, module: modules as InstanceAddress["module"], key })].filter(
        matters,
      );
    }
    const fits = ({ module, key: own }: InstanceAddress): boolean =>
      (key === ALL || key === own) && modules.every((step, at) => step.key === ALL || step.key === module[at]?.key);
    const identity = identityOf(source);
    if (!this.#behind.has(identity))
      this.#behind.set(
        identity,
        [...block].flatMap(([name, address]) => (fits(address) && matters(name) ? name : [])),
      );
    return this.#behind.get(identity)!;
  }

  #instances(source: ResourceSource, depth: number): Cause[] {
    const { declaration, attribute } = source;
    return some(this.#disturbedBehind(source), (name) => {
      const change = this.#changes.get(name);
      if (change && differs(change, attribute)) return this.#change(change, depth, attribute);
      const subject = attribute ? `${name}.${attribute}` : name;
      return declaration.resource.mode === "data"
        ? cause("data", `${subject} was read with another value than the state has`, declaration.range, [], name)
        : cause("drift", `${subject} was changed outside Yuba`, declaration.range, [], name);
    });
  }
}

/** An input that may have changed is never named as the cause. */
function hedged({ changed, possible }: Inputs): Cause[] {
  const text = `it may ${changed.length > 0 ? "also " : ""}come from an edit, or from one of these inputs`;
  return possible.length > 0 ? [...changed, cause("configuration", text, undefined, possible)] : changed;
}

/** Why an expression's value is not the stored one. */
function evaluated(inputs: Inputs, range: SourceRange | undefined): Cause[] {
  if (inputs.changed.length > 0) return hedged(inputs);
  const text =
    inputs.possible.length > 0
      ? "its expression gives another value now, through an edit to it or through one of these inputs"
      : "the configuration gives it another value than the state has";
  return [cause("configuration", text, range, inputs.possible)];
}

function some<T>(items: readonly T[], explain: (item: T) => Cause): Cause[] {
  const more = items.length - MOST_INSTANCES;
  return [...items.slice(0, MOST_INSTANCES).map(explain), ...(more > 0 ? [cause("more", `and ${more} more`)] : [])];
}

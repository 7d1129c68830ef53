import type { SourceRange } from "@yuba/diagnostics";
import { isStep, type Accessor, type Expression, type JsonNode, type Step, type Traversal } from "../expression.js";
import { hasSequences, keyOf, templateOf } from "../json/strings.js";

/** The static part of a use of a variable. */
export interface Reference extends Traversal {
  /** An index straight after it that can be computed beforehand, since it uses no symbol of an enclosing `for`. */
  readonly computedIndex?: { readonly key: Expression; readonly steps: readonly Step[] };
}

/** A place where an expression calls a function. */
export interface FunctionCall {
  readonly name: string;
  /** The range of the name. */
  readonly range: SourceRange;
}

/** The free variables of an expression, in source order. Both results of a conditional count. */
export function references(expression: Expression): readonly Reference[] {
  return usesOf(expression).references;
}

/** The functions that an expression calls, in source order. */
export function functionCalls(expression: Expression): readonly FunctionCall[] {
  return usesOf(expression).calls;
}

interface Uses {
  readonly references: readonly Reference[];
  readonly calls: readonly FunctionCall[];
}

const known = new WeakMap<Expression, Uses>();

function usesOf(expression: Expression): Uses {
  let uses = known.get(expression);
  if (!uses) {
    const collector = new Collector();
    collector.visit(expression);
    known.set(expression, (uses = { references: collector.references, calls: collector.calls }));
  }
  return uses;
}

class Collector {
  readonly references: Reference[] = [];
  readonly calls: FunctionCall[] = [];
  private readonly bound: (string | undefined)[] = [];
  /** The lowest place in `bound` of any symbol used since this was last reset. */
  private outermostUsed = Infinity;

  visit(expression: Expression): void {
    switch (expression.kind) {
      case "literal":
      case "invalid":
        return;
      case "traversal":
        return this.use(expression.traversal);
      case "key":
        return expression.traversal.steps.length > 0 ? this.use(expression.traversal) : undefined;
      case "access":
        return this.access(expression.source, expression.accessors);
      case "template":
        return this.all(expression.parts);
      case "interpolation":
      case "parentheses":
        return this.visit(expression.inner);
      case "join":
        return this.visit(expression.loop);
      case "call":
        this.calls.push({ name: expression.name, range: expression.nameRange });
        // What `convert` takes second is a type, whose keywords are no variables.
        return this.all(
          /^(core::)?convert$/.test(expression.name) ? expression.arguments.slice(0, 1) : expression.arguments,
        );
      case "tuple":
        return this.all(expression.items);
      case "object":
        return this.all(expression.pairs.flatMap(({ key, value }) => [key, value]));
      case "for":
        this.visit(expression.collection);
        this.bound.push(expression.keyName, expression.valueName);
        this.all([expression.key, expression.value, expression.condition]);
        this.bound.length -= 2;
        return;
      case "conditional":
        return this.all([expression.condition, expression.whenTrue, expression.whenFalse]);
      case "binary": {
        const operands: Expression[] = [];
        let left: Expression = expression;
        for (; left.kind === "binary"; left = left.left) operands.push(left.right);
        return this.all([left, ...operands.reverse()]);
      }
      case "unary":
        return this.visit(expression.operand);
      case "json":
        return this.json(expression.node);
    }
  }

  private all(expressions: readonly (Expression | undefined)[]): void {
    for (const expression of expressions) if (expression) this.visit(expression);
  }

  private use(traversal: Traversal): void {
    const place = this.bound.lastIndexOf(traversal.root);
    if (place < 0) this.references.push(traversal);
    else this.outermostUsed = Math.min(this.outermostUsed, place);
  }

  private access(source: Expression, accessors: readonly Accessor[]): void {
    const place = this.references.length;
    this.visit(source);
    const [first, ...rest] = accessors;
    if (source.kind !== "traversal" || first?.kind !== "computed" || this.references.length === place)
      return this.keys(accessors);
    const before = this.outermostUsed;
    this.outermostUsed = Infinity;
    this.visit(first.key);
    if (this.outermostUsed >= this.bound.length) {
      const end = rest.findIndex((accessor) => !isStep(accessor));
      const steps = (end < 0 ? rest : rest.slice(0, end)) as Step[];
      this.references[place] = { ...source.traversal, computedIndex: { key: first.key, steps } };
    }
    this.outermostUsed = Math.min(this.outermostUsed, before);
    this.keys(rest);
  }

  private keys(accessors: readonly Accessor[]): void {
    for (const accessor of accessors) {
      if (accessor.kind === "computed") this.visit(accessor.key);
      else if (accessor.kind === "splat") this.keys(accessor.each);
    }
  }

  private json(node: JsonNode): void {
    if (node.kind === "string" && hasSequences(node.text)) this.visit(templateOf(node).value);
    else if (node.kind === "array") for (const item of node.items) this.json(item);
    else if (node.kind === "object") {
      for (const property of node.properties) {
        if (hasSequences(property.name)) this.json(keyOf(property));
        this.json(property.value);
      }
    }
  }
}

import {
  blockTemplates,
  functionCalls,
  references,
  type BlockTemplate,
  type Body,
  type Expression,
  type FunctionCall,
  type Reference,
} from "@yuba/hcl";
import { layoutOf, type Layout } from "./layout.js";
import type { BlockSchema } from "./schema.js";

/** What a body refers to and calls. */
export interface BodyReferences {
  readonly references: readonly Reference[];
  readonly calls: readonly FunctionCall[];
}

/** `iterators` are the names that enclosing `dynamic` blocks bind for the expression. */
type Visit = (expression: Expression, iterators: readonly string[]) => void;

/** Everything outside a body that decoding it may need. The iterators of its `dynamic` blocks are left out. */
export function bodyReferences(body: Body, block: BlockSchema): BodyReferences {
  const found: Reference[] = [];
  const calls: FunctionCall[] = [];
  visitBody(body, layoutOf(block), [], (expression, iterators) => {
    const isIterator = ({ root }: Reference): boolean => iterators.includes(root);
    for (const reference of references(expression)) {
      if (isIterator(reference)) continue;
      const { computedIndex, ...plain } = reference;
      found.push(computedIndex && references(computedIndex.key).some(isIterator) ? plain : reference);
    }
    for (const call of functionCalls(expression)) calls.push(call);
  });
  return { references: found, calls };
}

/** Each argument and block type that a body sets, with every expression that contributes to it. */
export function bodyExpressions(body: Body, block: BlockSchema): ReadonlyMap<string, readonly Expression[]> {
  const layout = layoutOf(block);
  const { attributes, blocks } = blockTemplates(body, layout.schemaFor(body)).value;
  const byName = new Map(Array.from(attributes, ([name, { expression }]) => [name, [expression]]));
  for (const template of blocks) {
    const expressions = byName.get(template.type) ?? [];
    byName.set(template.type, expressions);
    visitBlock(template, layout, [], (expression) => expressions.push(expression));
  }
  return byName;
}

function visitBody(body: Body, layout: Layout, iterators: readonly string[], visit: Visit): void {
  const { attributes, blocks } = blockTemplates(body, layout.schemaFor(body)).value;
  for (const { expression } of attributes.values()) visit(expression, iterators);
  for (const template of blocks) visitBlock(template, layout, iterators, visit);
}

function visitBlock(template: BlockTemplate, parent: Layout, iterators: readonly string[], visit: Visit): void {
  const { type, body, dynamic } = template;
  const inner = dynamic ? [...iterators, dynamic.iterator] : iterators;
  if (dynamic) {
    visit(dynamic.forEach, iterators);
    for (const label of dynamic.labels) visit(label, inner);
  }
  visitBody(body, parent.nested(type).layout, inner, visit);
}

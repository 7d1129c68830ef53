import { error, type Diagnostic, type Result } from "@yuba/diagnostics";
import { convert, isPrimitiveType, objectValue, stringType, type Mark, type Value } from "@yuba/values";
import { asKeyword, asList } from "../analysis/static.js";
import { UNKNOWN } from "../constants.js";
import { evaluate } from "../evaluate/evaluate.js";
import { isSecret } from "../evaluate/evaluation.js";
import { forEachElement } from "../evaluate/loops.js";
import type { Scope } from "../evaluate/scope.js";
import { aType, count } from "../evaluate/wording.js";
import type { Expression } from "../expression.js";
import type { Attribute, Block, BlockSchema, Body, BodySchema } from "./body.js";
import { bodyContent } from "./content.js";
import { unsupportedBlock } from "./problems.js";

/** A block as written, which stands for any number of blocks if it is `dynamic`. */
export interface BlockTemplate {
  readonly type: string;
  /** For a dynamic block, the body of its `content`. */
  readonly body: Body;
  /** The block as written: for a dynamic one, the `dynamic` block itself. */
  readonly block: Block;
  readonly dynamic?: {
    readonly forEach: Expression;
    readonly labels: readonly Expression[];
    readonly iterator: string;
  };
}

/** A body's arguments, and its blocks before the `dynamic` ones are expanded. */
export interface TemplateContent {
  readonly attributes: ReadonlyMap<string, Attribute>;
  readonly blocks: readonly BlockTemplate[];
}

/** A block that was written out, or made by a `dynamic` block. */
export interface ExpandedBlock extends Block {
  /** The scope to evaluate the body in, with the iterators bound. */
  readonly scope: Scope;
  /** Its `for_each` is unknown, so this one block stands for any number. */
  readonly unknown: boolean;
  /** The marks of its `for_each`, which belong on whatever the block gives. */
  readonly marks: readonly Mark[];
}

/** A body's arguments, and its blocks once the `dynamic` ones are expanded. */
export interface ExpandedContent {
  readonly attributes: ReadonlyMap<string, Attribute>;
  readonly blocks: readonly ExpandedBlock[];
}

const known = new WeakMap<BodySchema, { extended: BodySchema; bodies: WeakMap<Body, Result<TemplateContent>> }>();

/** Reads a body that may hold `dynamic` blocks, evaluating nothing. */
export function blockTemplates(body: Body, schema: BodySchema): Result<TemplateContent> {
  let entry = known.get(schema);
  if (!entry) {
    const extended = { ...schema, blocks: [...(schema.blocks ?? []), { type: "dynamic", labels: ["type"] }] };
    known.set(schema, (entry = { extended, bodies: new WeakMap() }));
  }
  let result = entry.bodies.get(body);
  if (!result) {
    const content = bodyContent(body, entry.extended);
    const diagnostics = [...content.diagnostics];
    const blocks = content.value.blocks.flatMap((block) =>
      block.type === "dynamic"
        ? (readDynamic(block, schema, diagnostics) ?? [])
        : { type: block.type, body: block.body, block },
    );
    entry.bodies.set(body, (result = { value: { attributes: content.value.attributes, blocks }, diagnostics }));
  }
  return result;
}

const UNLABELLED = {
  attributes: [{ name: "for_each", required: true }, { name: "iterator" }],
  blocks: [{ type: "content" }],
};
const LABELLED = { ...UNLABELLED, attributes: [...UNLABELLED.attributes, { name: "labels", required: true }] };

function readDynamic(block: Block, schema: BodySchema, diagnostics: Diagnostic[]): BlockTemplate | undefined {
  const type = block.labels[0]!;
  const wanted: BlockSchema | undefined = schema.blocks?.find((each) => each.type === type);
  if (!wanted) {
    diagnostics.push(unsupportedBlock(type, block.labelRanges[0]!, schema));
    return undefined;
  }
  const labelCount = wanted.labels?.length ?? 0;
  const {
    value: { attributes, blocks },
    diagnostics: problems,
  } = bodyContent(block.body, labelCount > 0 ? LABELLED : UNLABELLED);
  const before = diagnostics.length;
  for (const problem of problems) diagnostics.push(problem);
  const [iteratorSource, labelsSource] = [attributes.get("iterator")?.expression, attributes.get("labels")?.expression];
  const iterator = iteratorSource ? asKeyword(iteratorSource) : type;
  if (iterator === undefined)
    diagnostics.push(
      error("Invalid iterator", "The iterator is a single name, with no quotes.", iteratorSource?.range),
    );
  const labels = labelsSource ? asList(labelsSource) : [];
  if (labelsSource && labels?.length !== labelCount) {
    diagnostics.push(
      error("Invalid labels", `Write a list of ${count(labelCount, "label")} in brackets.`, labelsSource.range),
    );
  }
  if (blocks.length !== 1) {
    const detail = 'A dynamic block holds exactly one "content" block, which is the body of each block that it makes.';
    diagnostics.push(
      error(
        `${blocks.length === 0 ? "Missing" : "Extra"} content block`,
        detail,
        blocks[1]?.headerRange ?? block.body.missingRange,
      ),
    );
  }
  if (diagnostics.length > before) return undefined;
  return {
    type,
    body: blocks[0]!.body,
    block,
    dynamic: { forEach: attributes.get("for_each")!.expression, labels: labels!, iterator: iterator! },
  };
}

const NO_MARKS: readonly Mark[] = [];

/** Reads a body, turning each `dynamic` block into the blocks that it stands for. */
export function expandedContent(body: Body, schema: BodySchema, scope: Scope): Result<ExpandedContent> {
  const templates = blockTemplates(body, schema);
  const blocks: ExpandedBlock[] = [];
  const diagnostics = templates.diagnostics.slice();
  for (const template of templates.value.blocks) {
    if (template.dynamic) expand(template, scope, blocks, diagnostics);
    else blocks.push({ ...template.block, scope, unknown: false, marks: NO_MARKS });
  }
  return { value: { attributes: templates.value.attributes, blocks }, diagnostics };
}

function expand(
  { type, body, block, dynamic }: BlockTemplate,
  outer: Scope,
  blocks: ExpandedBlock[],
  diagnostics: Diagnostic[],
): void {
  const { forEach, iterator, labels: labelSources } = dynamic!;
  const { value: collection, diagnostics: problems } = evaluate(forEach, outer);
  for (const problem of problems) diagnostics.push(problem);
  if (problems.length > 0) return;
  if (collection.kind === "null" || isPrimitiveType(collection.type)) {
    const detail = `It must be a list, set, tuple, map or object, but this is ${collection.kind === "null" ? "null. For no blocks, use []" : aType(collection.type)}.`;
    diagnostics.push(error("Invalid dynamic for_each", detail, forEach.range));
    return;
  }
  const { marks } = collection;
  const unknown = collection.kind === "unknown";
  const secret = outer.secret === true || isSecret(collection);
  const { range, headerRange } = block;
  const labelRanges = labelSources.map((source) => source.range);
  const add = (key: Value, value: Value): void => {
    const scope = withIterator(
      outer,
      iterator,
      objectValue([
        ["key", key],
        ["value", value],
      ]),
      secret,
    );
    const labels = labelSources.flatMap((source) => evaluateLabel(source, scope, diagnostics) ?? []);
    if (labels.length < labelSources.length) return;
    blocks.push({
      type,
      labels,
      body,
      range,
      headerRange,
      typeRange: block.labelRanges[0]!,
      labelRanges,
      scope,
      unknown,
      marks,
    });
  };
  if (unknown) add(UNKNOWN, UNKNOWN);
  else forEachElement(collection, true, add);
}

function withIterator(outer: Scope, iterator: string, value: Value, secret: boolean): Scope {
  return {
    variable: (name, range) => (name === iterator ? value : outer.variable(name, range)),
    function: (name) => outer.function(name),
    variableNames: () => [iterator, ...(outer.variableNames?.() ?? [])],
    functionNames: () => outer.functionNames?.() ?? [],
    secret,
  };
}

function evaluateLabel(source: Expression, scope: Scope, diagnostics: Diagnostic[]): string | undefined {
  const { value, diagnostics: problems } = evaluate(source, scope);
  const label = convert(value, stringType);
  if (label.ok && label.value.kind === "string" && !isSecret(value)) return label.value.value;
  const invalid = error(
    "Invalid label",
    "A label must be a string that is known, and is not null, sensitive or ephemeral.",
    source.range,
  );
  for (const problem of problems.length > 0 ? problems : [invalid]) diagnostics.push(problem);
  return undefined;
}

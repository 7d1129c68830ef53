import { didYouMean, type SourceRange } from "@yuba/diagnostics";
import { applyDefaults, asKeyword, bodyContent, evaluate, parseTypeConstraint } from "@yuba/hcl";
import type { Attribute, Block, Expression } from "@yuba/hcl";
import { convert, dynamicType, formatPath, isPrimitiveType, listType, mapType, stringType } from "@yuba/values";
import { unknownValue, type Type, type Value } from "@yuba/values";
import type { Variable } from "../model.js";
import { present } from "../present.js";
import { Report } from "../report.js";
import { MODULE_CALL_NAMES } from "./call.js";
import { readConditions, refersTo } from "./condition.js";
import { constantBool, constantString, deprecation, nameLabel, schema, type Reading } from "./reading.js";
import { isQuoted } from "./static.js";

/** Only what the block sets. */
export type VariableBlock = Pick<Variable, "name" | "range" | "validations"> & Partial<Variable>;

const VARIABLE = schema({
  optional: ["description", "default", "type", "sensitive", "ephemeral", "deprecated", "nullable", "const"],
  blocks: { validation: [] },
});

export function readVariable(block: Block, reading: Reading): VariableBlock {
  const { report } = reading;
  const { attributes, blocks } = report.take(bodyContent(block.body, VARIABLE));
  const [name, nameRange] = [nameLabel(block, 0, "variable name", report), block.labelRanges[0]!];
  if (MODULE_CALL_NAMES.includes(name)) {
    const detail = `"${name}" has a meaning of its own in a module block, so no variable can have that name.`;
    report.error("Invalid variable name", detail, nameRange);
  }
  const validations = readConditions(blocks, reading);
  for (const { condition } of validations) {
    if (refersTo(condition, (subject) => subject.kind === "var" && subject.name === name)) continue;
    const detail = `This condition must refer to var.${name}, the value that it tests.`;
    report.error("Validation does not test its variable", detail, condition.range);
  }
  const declared: VariableBlock = present({
    name,
    ...readType(attributes.get("type")?.expression, report),
    description: constantString(attributes.get("description"), report),
    sensitive: constantBool(attributes.get("sensitive"), report),
    ephemeral: constantBool(attributes.get("ephemeral"), report),
    nullable: constantBool(attributes.get("nullable"), report),
    const: constantBool(attributes.get("const"), report),
    deprecated: deprecation(attributes.get("deprecated"), nameRange, report),
    validations,
    range: block.headerRange,
  });
  const written = attributes.get("default");
  if (!written) return declared;
  const problems = new Report();
  const value = readDefault(written, declared, problems);
  const secret = declared.sensitive || declared.ephemeral;
  report.add(problems.diagnostics.map((problem) => (secret ? { ...problem, hideSource: true } : problem)));
  return { ...declared, default: value };
}

function readType(
  expression: Expression | undefined,
  report: Report,
): Partial<Pick<Variable, "type" | "typeDefaults" | "parsing">> {
  if (!expression) return {};
  const anything = { type: dynamicType, parsing: "expression" } as const;
  if (isQuoted(expression)) {
    const detail = "Write the type without quotes, as in string, list(string) or map(string).";
    report.error("Invalid quoted type constraint", detail, expression.range);
    return anything;
  }
  const keyword = asKeyword(expression);
  if (keyword === "list" || keyword === "map") {
    return { ...anything, type: (keyword === "list" ? listType : mapType)(dynamicType) };
  }
  const constraint = report.takeSound(parseTypeConstraint(expression));
  if (!constraint) return anything;
  const { type, defaults } = constraint;
  return { type, parsing: isPrimitiveType(type) ? "literal" : "expression", ...present({ typeDefaults: defaults }) };
}

function readDefault({ expression }: Attribute, variable: VariableBlock, report: Report): Value {
  const given = report.take(evaluate(expression));
  warnIgnoredAttributes(expression, variable.type ?? dynamicType, report);
  return fitDefault(applyDefaults(given, variable.typeDefaults), variable, expression.range, report);
}

function fitDefault(value: Value, variable: VariableBlock, range: SourceRange, report: Report): Value {
  const converted = convert(value, variable.type ?? dynamicType);
  const summary = "Default does not suit the variable";
  if (!converted.ok) {
    const place = converted.path.length > 0 && !variable.sensitive ? ` at ${formatPath(converted.path)}` : "";
    report.error(summary, `The default does not suit the variable's type${place}: ${converted.message}.`, range);
    return unknownValue();
  }
  if (variable.nullable === false && value.kind === "null") {
    report.error(summary, "The default cannot be null when nullable is false.", range);
  }
  return converted.value;
}

/** Converting to an object type drops the attributes that it lacks, which hides a misspelt optional one. */
export function warnIgnoredAttributes(expression: Expression, type: Type, report: Report): void {
  const descend = (inner: Expression, innerType: Type): void => warnIgnoredAttributes(inner, innerType, report);
  if (expression.kind === "for" && "element" in type && (type.kind === "map") === (expression.key !== undefined)) {
    descend(expression.value, type.element);
  } else if (expression.kind === "tuple") {
    if (type.kind === "list" || type.kind === "set") expression.items.forEach((item) => descend(item, type.element));
    if (type.kind === "tuple" && type.elements.length === expression.items.length) {
      expression.items.forEach((item, i) => descend(item, type.elements[i]!));
    }
  } else if (expression.kind === "object" && (type.kind === "object" || type.kind === "map")) {
    for (const pair of expression.pairs) {
      const key = convert(evaluate(pair.key).value, stringType);
      if (!key.ok || key.value.kind !== "string") continue;
      const name = key.value.value;
      const member = type.kind === "map" ? type.element : type.attributes.get(name);
      if (member) descend(pair.value, member);
      else if (type.kind === "object") {
        const hint = didYouMean(name, type.attributes.keys());
        const detail = `The variable's type has no attribute ${JSON.stringify(name)} here, so this has no effect.${hint}`;
        report.warn("Attribute is not in the variable's type", detail, pair.key.range);
      }
    }
  }
}

export function completeVariable(block: VariableBlock): Variable {
  return { type: dynamicType, parsing: "literal", nullable: true, sensitive: false, ephemeral: false, ...block };
}

/** As in OpenTofu, the defaults of optional attributes stay those of the original type. */
export function overrideVariable(base: VariableBlock, override: VariableBlock, report: Report): VariableBlock {
  const { range, validations, typeDefaults, ...changes } = override;
  const merged = { ...base, ...changes };
  return merged.default ? { ...merged, default: fitDefault(merged.default, merged, range, report) } : merged;
}

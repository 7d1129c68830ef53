import { formatTarget, targetFromTraversal, type ResourceMode } from "@yuba/addresses";
import { formatRange } from "@yuba/diagnostics";
import {
  bodyContent,
  emptyBody,
  evaluate,
  type Attribute,
  type Block,
  type Body,
  type BodyContent,
  type BodySchema,
  type Scope,
} from "@yuba/hcl";
import { isMapping, type Value } from "@yuba/values";
import { readProvider } from "../blocks/provider.js";
import { constantString, schema } from "../blocks/reading.js";
import { keywordAmong, staticTraversal } from "../blocks/static.js";
import type { Report } from "../report.js";
import type { MockData, TestOverride, TestProvider } from "./model.js";

export const OVERRIDE_BLOCKS = { override_resource: [], override_data: [], override_module: [] };

/** The values of mocks and overrides may call functions, and refer to nothing. */
export interface TestReading {
  readonly report: Report;
  readonly scope: Scope;
}

const MODES: Readonly<Record<string, ResourceMode | undefined>> = {
  override_resource: "managed",
  override_data: "data",
  mock_resource: "managed",
  mock_data: "data",
};
const RESOURCE_OVERRIDE = schema({ required: ["target"], optional: ["values", "override_during"] });
const MODULE_OVERRIDE = schema({ required: ["target"], optional: ["outputs", "override_during"] });
const MOCK_TYPE = schema({ optional: ["defaults", "override_during"] });
const MOCK_BLOCKS = { mock_resource: ["type"], mock_data: ["type"], override_resource: [], override_data: [] };
const MOCK_PROVIDER = schema({ optional: ["alias", "for_each", "override_during", "source"], blocks: MOCK_BLOCKS });
export const MOCK_FILE = schema({ blocks: MOCK_BLOCKS });

/** A stand-in's values are always there while planning, which is soon enough for either choice. */
function contentOf(body: Body, wanted: BodySchema, report: Report): BodyContent {
  const content = report.take(bodyContent(body, wanted));
  keywordAmong(content.attributes.get("override_during"), ["plan", "apply"], report);
  return { ...content, attributes: new Map([...content.attributes].filter(([name]) => name !== "override_during")) };
}

function constantObject(attribute: Attribute | undefined, { report, scope }: TestReading): ReadonlyMap<string, Value> {
  const value = attribute && report.takeSound(evaluate(attribute.expression, scope));
  if (value && !value.whollyKnown)
    report.error("Value not known early", `All of "${attribute.name}" must be known before any run.`, attribute.range);
  else if (value && isMapping(value)) return value.entries;
  else if (value) report.error("Not an object", `Write "${attribute.name}" as { NAME = VALUE }.`, attribute.range);
  return new Map();
}

function readOverride({ type, body }: Block, reading: TestReading): TestOverride | undefined {
  const { report } = reading;
  const mode = MODES[type];
  const { attributes } = contentOf(body, mode ? RESOURCE_OVERRIDE : MODULE_OVERRIDE, report);
  const values = constantObject(attributes.get(mode ? "values" : "outputs"), reading);
  const written = attributes.get("target")?.expression;
  const traversal = written && staticTraversal(written, report);
  const target = traversal && report.take(targetFromTraversal(traversal));
  if (!target) return undefined;
  const { range } = traversal;
  if (target.kind !== (mode ? "resource" : "module"))
    return report.error("Invalid target", `The target of ${type} must be a ${mode ? "resource" : "module"}.`, range);
  if (traversal.steps.some(({ kind }) => kind === "index"))
    return report.error("Invalid target", "An override holds for every instance. Leave out the keys.", range);
  return { target, mode, values, range };
}

/** Repeated targets are told to `repeats`. */
export function readOverrides(
  blocks: readonly Block[],
  reading: TestReading,
  repeats: Report,
): Map<string, TestOverride> {
  const overrides = new Map<string, TestOverride>();
  for (const block of blocks) {
    const override = block.type in OVERRIDE_BLOCKS && readOverride(block, reading);
    if (!override) continue;
    const name = formatTarget(override.target);
    const first = overrides.get(name);
    if (first) {
      const detail = `${name} is already overridden at ${formatRange(first.range)}. Remove one of the two blocks.`;
      repeats.error(`Duplicate ${block.type} block`, detail, override.range);
    } else overrides.set(name, override);
  }
  return overrides;
}

export function readMockData(blocks: readonly Block[], reading: TestReading): MockData {
  const { report } = reading;
  const defaults = new Map<string, ReadonlyMap<string, Value>>();
  for (const { type, labels, body, headerRange } of blocks) {
    if (type in OVERRIDE_BLOCKS) continue;
    const key = `${MODES[type]} ${labels[0]}`;
    if (defaults.has(key))
      report.error(`Duplicate ${type} block`, `This provider already mocks ${labels[0]}. Merge the two.`, headerRange);
    defaults.set(key, constantObject(contentOf(body, MOCK_TYPE, report).attributes.get("defaults"), reading));
  }
  return { defaults, overrides: readOverrides(blocks, reading, report) };
}

export function readMockProvider(block: Block, reading: TestReading): TestProvider | undefined {
  const { report } = reading;
  const content = contentOf(block.body, MOCK_PROVIDER, report);
  const attributes = new Map(content.attributes);
  const directory = constantString(attributes.get("source"), report);
  const mockSource = directory === undefined ? undefined : { directory, range: attributes.get("source")!.range };
  attributes.delete("source");
  const mock = readMockData(content.blocks, reading);
  // Its name, alias and for_each follow the rules of any provider block.
  const empty = emptyBody(block.headerRange);
  const header = { ...empty, kind: "native", attributes, blocks: [] } as const;
  const provider = readProvider({ ...block, body: header }, { report, override: false });
  return provider && { ...provider, body: empty, mock, mockSource };
}

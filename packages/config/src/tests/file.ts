import { formatAddress, parseReference } from "@yuba/addresses";
import { formatRange } from "@yuba/diagnostics";
import { bodyContent, emptyBody, justAttributes } from "@yuba/hcl";
import type { Block, Body, BodyContent, Traversal } from "@yuba/hcl";
import { readPassedProviders } from "../blocks/call.js";
import { readConditions } from "../blocks/condition.js";
import { providerKey } from "../blocks/provider-reference.js";
import { readProvider } from "../blocks/provider.js";
import { constantBool, constantConstraint, constantString } from "../blocks/reading.js";
import { blocksOf, nameLabel, schema, soleBlock } from "../blocks/reading.js";
import { keywordAmong, readDependsOn } from "../blocks/static.js";
import { completeVariable, readVariable } from "../blocks/variable.js";
import { declaredOnce } from "../merge.js";
import type { ModuleCall, Variable } from "../model.js";
import { parseModuleSource } from "../module-source.js";
import { Report } from "../report.js";
import type { TestFile, TestProvider, TestRun, TestSettings } from "./model.js";
import { OVERRIDE_BLOCKS, readMockProvider, readOverrides, type TestReading } from "./stand-ins.js";

const FILE = schema({
  blocks: {
    test: [],
    run: ["name"],
    variable: ["name"],
    variables: [],
    provider: ["name"],
    mock_provider: ["name"],
    ...OVERRIDE_BLOCKS,
  },
});
const RUN = schema({
  optional: ["command", "providers", "expect_failures", "state_key", "parallel"],
  blocks: { plan_options: [], assert: [], variables: [], module: [], ...OVERRIDE_BLOCKS },
});
const TEST = schema({ optional: ["parallel"] });
const PLAN_OPTIONS = schema({ optional: ["mode", "refresh", "replace", "target"] });
const MODULE = schema({ required: ["source"], optional: ["version"] });

export function readTestFile(path: string, body: Body, reading: TestReading): TestFile {
  const { report } = reading;
  const content = report.take(bodyContent(body, FILE));
  const settings = soleBlock(content, "test", report);
  if (settings) checkParallel(report.take(bodyContent(settings.body, TEST)), report);
  const providers = new Map<string, TestProvider>();
  const declared = [
    ...blocksOf(content, "provider").map((block) => readProvider(block, { report, override: false })),
    ...blocksOf(content, "mock_provider").map((block) => readMockProvider(block, reading)),
  ];
  for (const provider of declared as readonly (TestProvider | undefined)[]) {
    if (!provider) continue;
    const key = providerKey(provider);
    const first = providers.get(key);
    if (first) {
      const detail = `${key} is also declared at ${formatRange(first.range)}. Give one of them an "alias".`;
      // OpenTofu lets a mock, or else the later block, win.
      if (first.mock) report.error("Duplicate mock_provider block", detail, provider.range);
      else report.warn("Provider block has no effect", detail, provider.range);
    }
    providers.set(key, provider);
  }
  const runs = blocksOf(content, "run").map((block) => readRun(block, reading));
  return {
    path,
    providers,
    inputs: readInputs(content, report),
    runs,
    ...readSettings(content, reading, new Report()),
  };
}

function readInputs(content: BodyContent, report: Report): Variable[] {
  const inputs = blocksOf(content, "variable").map((block) =>
    completeVariable(readVariable(block, { report, override: false })),
  );
  return [...declaredOnce({ noun: "variable", key: ({ name }) => name }, inputs, report).values()];
}

/** It permits runs to overlap and does not require it, so they still go one by one. */
function checkParallel({ attributes }: BodyContent, report: Report): void {
  constantBool(attributes.get("parallel"), report);
}

function readSettings(content: BodyContent, reading: TestReading, late: Report): TestSettings {
  const { report } = reading;
  const variables = soleBlock(content, "variables", report);
  return {
    variables: variables ? report.take(justAttributes(variables.body)) : new Map(),
    overrides: readOverrides(content.blocks, reading, late),
    problems: late.diagnostics,
  };
}

function readRun(block: Block, { report, scope }: TestReading): TestRun {
  const reading = { report, override: false };
  const content = report.take(bodyContent(block.body, RUN));
  const { attributes } = content;
  const name = nameLabel(block, 0, "run name", report);
  const [providers, module] = [attributes.get("providers"), soleBlock(content, "module", report)];
  checkParallel(content, report);
  const late = new Report();
  const expected = readDependsOn(attributes.get("expect_failures"), reading) ?? [];
  return {
    name,
    command: keywordAmong(attributes.get("command"), ["apply", "plan"], report) ?? "apply",
    ...readPlanOptions(soleBlock(content, "plan_options", report)?.body ?? emptyBody(block.range), report),
    providers: (providers && readPassedProviders(providers.expression, report)) ?? [],
    asserts: readConditions(blocksOf(content, "assert"), reading),
    expectedFailures: expected.flatMap((traversal) => expectedFailure(traversal, late) ?? []),
    stateKey: constantString(attributes.get("state_key"), report),
    module: module && readModule(name, module, report),
    range: block.headerRange,
    ...readSettings(content, { report, scope }, late),
  };
}

function readPlanOptions(body: Body, report: Report): Pick<TestRun, "mode" | "refresh" | "targets" | "replace"> {
  const { attributes } = report.take(bodyContent(body, PLAN_OPTIONS));
  const addresses = (name: string): Traversal[] =>
    readDependsOn(attributes.get(name), { report, override: false }) ?? [];
  const mode = keywordAmong(attributes.get("mode"), ["normal", "refresh-only"], report) ?? "normal";
  const refresh = constantBool(attributes.get("refresh"), report) ?? true;
  if (mode === "refresh-only" && !refresh) {
    const detail = "A refresh-only run must refresh. Remove one of the two arguments.";
    report.error("Plan options conflict", detail, attributes.get("refresh")!.range);
  }
  return { mode, refresh, targets: addresses("target"), replace: addresses("replace") };
}

function readModule(name: string, { body, headerRange: range }: Block, report: Report): ModuleCall | undefined {
  const { attributes } = report.take(bodyContent(body, MODULE));
  const versionConstraint = constantConstraint(attributes.get("version"), report);
  const source = constantString(attributes.get("source"), report);
  if (source === undefined) return undefined;
  const sourceRange = attributes.get("source")!.range;
  const parsed = report.take(parseModuleSource(source, sourceRange));
  if (!parsed) return undefined;
  if (parsed.kind !== "registry" && versionConstraint !== undefined)
    return report.error("Invalid module source", 'Only a module from a registry can have a "version".', sourceRange);
  const unused = { arguments: new Map(), body: emptyBody(range), providers: [], dependsOn: [] };
  return { name, source, sourceRange, versionConstraint, range, ...unused };
}

function expectedFailure(traversal: Traversal, report: Report): TestRun["expectedFailures"][number] | undefined {
  const { root, steps, range } = traversal;
  if (["var", "output", "check"].includes(root) && steps[0]?.kind === "attribute")
    return { address: `${root}.${steps[0].name}`, range };
  const subject = parseReference(traversal).value?.subject;
  if (subject?.kind === "resource")
    return { address: formatAddress({ module: [], ...subject.resource, key: subject.key }), range };
  const detail = "Name a variable, an output, a check block, a resource or a data source of the module under test.";
  return report.error("This cannot be expected to fail", detail, range);
}

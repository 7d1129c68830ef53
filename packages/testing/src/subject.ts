import { formatAddress, formatDeclaration, providerParts } from "@yuba/addresses";
import type { InstanceAddress, ProviderAddress, ProviderSource } from "@yuba/addresses";
import { providerInstancesOf, providerRequirements, providerSourceOf } from "@yuba/config";
import type { Configuration, ProviderBlock, TestFile, TestProvider, TestRun } from "@yuba/config";
import { didYouMean, error, hasErrors, type Diagnostic } from "@yuba/diagnostics";
import { createScope, evaluate, type Scope } from "@yuba/hcl";
import type { Provider, ProviderSchema } from "@yuba/providers";
import type { Value } from "@yuba/values";
import { mocked } from "./mock.js";
import { overridesOf, withOverrides, type Overrides } from "./overrides.js";
import { variablesOf, type RunVariables, type VariableInputs } from "./variables.js";

type Mock = NonNullable<TestProvider["mock"]>;

/** What one run plans: its module, with the test file's variables, providers and overrides worked in. */
export interface Subject {
  readonly run: TestRun;
  readonly configuration: Configuration;
  readonly variables: RunVariables;
  readonly overrides: Overrides;
  /** By `mockKey`. */
  readonly mocks: ReadonlyMap<string, Mock>;
}

/** It leaves out the module, so that a called module's own block for the same provider is mocked too. */
const mockKey = ({ source, alias = "" }: Pick<ProviderAddress, "source" | "alias">): string => `${source} ${alias}`;
const localKey = ({ name, alias }: Pick<TestProvider, "name" | "alias">): string => (alias ? `${name}.${alias}` : name);

export function subjectOf(
  root: Configuration,
  file: TestFile,
  run: TestRun,
  inputs: VariableInputs,
  diagnostics: Diagnostic[],
): Subject {
  const tested = run.configuration ?? root;
  const variables = variablesOf(file, run, tested.module, inputs, diagnostics);
  const overrides = overridesOf(file, run, tested, diagnostics);
  const supplied = new Map([
    ["var", variables.converted],
    ["run", inputs.runs],
  ]);
  const scope = createScope({ variables: supplied, functions: inputs.functions });
  const providers = new Map(tested.module.providers);
  const mocks = new Map<string, Mock>();
  for (const { mock, ...block } of chosenProviders(file, run, diagnostics)) {
    const source = sourceInUse(block.name, tested, root);
    if (!source) continue;
    const instances = instancesOf(block, scope, diagnostics);
    providers.set(localKey(block), { ...block, source, instances, proxy: false, mocked: Boolean(mock), supplied });
    if (mock) mocks.set(mockKey({ source, alias: block.alias }), mock);
  }
  const configuration = withOverrides(tested, { ...tested.module, providers }, overrides);
  return { run, configuration, variables, overrides, mocks };
}

/** The file's provider blocks, under the names by which the run's module knows them. */
function chosenProviders(file: TestFile, run: TestRun, diagnostics: Diagnostic[]): TestProvider[] {
  if (run.providers.length === 0) return [...file.providers.values()];
  return run.providers.flatMap(({ inChild: { name, alias }, inParent }) => {
    const key = localKey(inParent);
    const provider = file.providers.get(key);
    if (provider) return { ...provider, name, alias };
    const detail = `This file has no provider or mock_provider block for ${key}.${didYouMean(key, file.providers.keys())}`;
    diagnostics.push(error("Missing provider definition", detail, inParent.range));
    return [];
  });
}

/** Nothing if the module under test has no use for a provider of that name. */
function sourceInUse(name: string, tested: Configuration, root: Configuration): ProviderSource | undefined {
  if (name === "terraform") return providerSourceOf(tested.module, name);
  const needed = [...providerRequirements(tested).keys()];
  const named = [tested, root].map(({ module }) => providerSourceOf(module, name));
  return (
    named.find((source) => needed.includes(source)) ?? needed.find((source) => providerParts(source).type === name)
  );
}

function instancesOf({ forEach }: TestProvider, scope: Scope, diagnostics: Diagnostic[]): ProviderBlock["instances"] {
  if (!forEach) return undefined;
  const result = evaluate(forEach, scope);
  diagnostics.push(...result.diagnostics);
  const instances = hasErrors(result.diagnostics) ? new Map<string, Value>() : providerInstancesOf(result.value);
  if (typeof instances !== "string") return instances;
  diagnostics.push(error("Invalid for_each argument", instances, forEach.range));
  return undefined;
}

/** Puts mocks in place of a subject's providers, and of single resources. */
export class StandIns {
  /** The instances that have been handled by something other than their real provider. */
  readonly served = new Set<string>();
  readonly #subject: Subject;
  readonly #opened = new WeakMap<Provider, { readonly schema: ProviderSchema; readonly mock?: Mock }>();

  constructor(subject: Subject) {
    this.#subject = subject;
  }

  provider(address: ProviderAddress, real: Provider, schema: ProviderSchema): Provider {
    const mock = this.#subject.mocks.get(mockKey(address));
    const provider = mock
      ? mocked(
          real,
          () => schema,
          (mode, type) => mock.defaults.get(`${mode} ${type}`),
        )
      : real;
    this.#opened.set(provider, { schema, mock });
    return provider;
  }

  instance(address: InstanceAddress, provider: Provider): Provider {
    const { schema, mock } = this.#opened.get(provider)!;
    const name = formatDeclaration(address);
    const override = this.#subject.overrides.get(name) ?? mock?.overrides.get(name);
    if (mock ?? override) this.served.add(formatAddress(address));
    return override
      ? mocked(
          provider,
          () => schema,
          () => override.values,
        )
      : provider;
  }
}

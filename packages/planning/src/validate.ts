import { formatProvider } from "@yuba/addresses";
import { allModules, checkArguments } from "@yuba/config";
import { distinct, warning, type Diagnostic } from "@yuba/diagnostics";
import {
  Evaluator,
  type CallDeclaration,
  type Desired,
  type Host,
  type ProviderDeclaration,
  type ResourceDeclaration,
} from "@yuba/evaluator";
import { bodyContent, type Step } from "@yuba/hcl";
import type { ProviderPool } from "@yuba/lifecycle";
import { attributeAt, checkTraversal, locateDiagnostics } from "@yuba/providers";
import { formatPath, mark, unknownValue, unmarkDeep } from "@yuba/values";
import type { ValidationInputs } from "./options.js";

/** Checks every block once, unexpanded, with unknown variables and resources. No provider is configured. */
export async function validate({ blueprint, providers, settings }: ValidationInputs): Promise<readonly Diagnostic[]> {
  const diagnostics = allModules(blueprint.root.configuration).flatMap(checkArguments);
  const report = (more: readonly Diagnostic[]): void => more.forEach((diagnostic) => diagnostics.push(diagnostic));
  const host: Host = {
    report,
    provider: async ({ source }) => providers.unconfigured(source),
    async resolve(instance) {
      report(checkIgnoreChanges(instance.declaration));
      const desired = await instance.desire();
      if (desired) await validateResource(desired, providers);
      return {};
    },
  };
  const evaluator = new Evaluator({ blueprint, host, settings, phase: "validate" });
  // A provider block that nothing uses is never configured, so it may be wrong or incomplete.
  const used = new Set(blueprint.declarations.flatMap(({ needs }) => needs.filter((need) => need.kind === "provider")));
  await Promise.all([
    evaluator.evaluateAll(),
    ...Array.from(used, async (declaration) => report(await validateProvider(declaration, evaluator, providers))),
    ...blueprint.declarations.map((declaration) => declaration.kind === "import" && evaluator.imports(declaration)),
    ...blueprint.declarations.map(
      (declaration) =>
        (declaration.kind === "action" || declaration.kind === "list") &&
        validateCall(declaration, evaluator, providers),
    ),
  ]);
  return distinct(diagnostics);
}

async function validateResource(desired: Desired, providers: ProviderPool): Promise<void> {
  const { mode, type } = desired.instance.address;
  const config = await desired.config();
  if (config) {
    const provider = providers.unconfigured(desired.provider.source);
    desired.report((await provider.validateResource({ mode, type, config: unmarkDeep(config) })).diagnostics);
  }
  const self = mode === "ephemeral" ? mark(unknownValue(), "ephemeral") : unknownValue();
  await desired.check("precondition");
  await desired.check("postcondition", self);
  for (const step of [...desired.provisioners("create", self), ...desired.provisioners("destroy", self)]) {
    const evaluated = await step.evaluate();
    if (!evaluated) continue;
    desired.report(
      step.provisioner.validate(unmarkDeep(evaluated.config)).map((found) => ({ subject: step.block.range, ...found })),
    );
  }
}

const NO_RESULTS_YET = new Map([["list", unknownValue()]]);

async function validateCall(
  declaration: CallDeclaration,
  evaluator: Evaluator,
  providers: ProviderPool,
): Promise<void> {
  for (const address of await evaluator.callAddresses(declaration, NO_RESULTS_YET)) {
    const instance = await evaluator.findCall(address, NO_RESULTS_YET);
    const config = typeof instance !== "string" && (await instance.config());
    if (!config) continue;
    const provider = providers.unconfigured(instance.provider.source);
    const request = { type: address.type, config: unmarkDeep(config) };
    const answer = await (address.kind === "action"
      ? provider.validateAction?.(request)
      : provider.validateList?.(request));
    instance.report(answer?.diagnostics ?? []);
  }
}

function checkIgnoreChanges({ resource, schema }: ResourceDeclaration): Diagnostic[] {
  if (!schema || resource.ignoreChanges === "all") return [];
  return resource.ignoreChanges.flatMap(({ path, range }) => {
    const found = checkTraversal(
      schema.block,
      path.map((step): Step => ({ ...step, range })),
    );
    const attribute = attributeAt(schema.block, path);
    if (!attribute?.computed || attribute.optional) return found;
    const detail = `Only the provider sets ${formatPath(path).slice(1)}, so there is no change in the configuration to ignore. Remove it from ignore_changes.`;
    return [...found, warning("Nothing to ignore", detail, resource.typeRange)];
  });
}

async function validateProvider(
  { block, provider }: ProviderDeclaration,
  evaluator: Evaluator,
  providers: ProviderPool,
): Promise<Diagnostic[]> {
  // An empty block may stand for settings that come from the environment.
  if (!block || bodyContent(block.body, {}).diagnostics.length === 0) return [];
  const addresses = block.instances ? Array.from(block.instances.keys(), (key) => ({ ...provider, key })) : [provider];
  const answers = addresses.map(async (address) => {
    const config = await evaluator.providerConfig(address);
    const answer = config && (await providers.unconfigured(address.source).validateConfig(unmarkDeep(config.value)));
    return locateDiagnostics(answer?.diagnostics ?? [], block.body, formatProvider(address));
  });
  return (await Promise.all(answers)).flat();
}

import { formatAddress, formatDeclaration } from "@yuba/addresses";
import { error, type Diagnostic } from "@yuba/diagnostics";
import type { Blueprint, Desired, ImportDeclaration, ImportTarget, Instance } from "@yuba/evaluator";
import { Activity, importObject, sensitivePaths, type Conversation, type Outcome } from "@yuba/lifecycle";
import { convert, formatPath, markPaths, type Value } from "@yuba/values";
import type { Pass } from "./pass.js";
import { keep, type Place, type Prior } from "./prior.js";

/** What is to be imported at an instance's address, in a box because having nothing to import is no failure. */
export async function importTargetOf(
  pass: Pass,
  { declaration, name }: Instance,
): Promise<{ readonly target?: ImportTarget } | undefined> {
  const { adopt } = pass.planning.options;
  if (adopt) return formatAddress(adopt.address) === name ? { target: adopt } : {};
  if (declaration.imports.length === 0 || pass.options.purpose !== "change") return {};
  const targets = await pass.evaluator.imports(declaration);
  return targets && { target: pass.instances.has(name) ? undefined : targets.get(name) };
}

/** Finds the object and puts it in the prior state, sensitive wherever its block's configuration is. */
export async function importPrior(
  pass: Pass,
  place: Place,
  conversation: Conversation,
  target: ImportTarget,
  desired?: Desired,
): Promise<Outcome<Prior>> {
  const identity = target.identity && (await typedIdentity(conversation, target.identity, target));
  if (identity && "severity" in identity) return { diagnostics: [identity] };
  const task = {
    action: "import",
    phase: "plan",
    address: place.address,
    id: target.id === undefined ? undefined : { key: "id", value: target.id },
  } as const;
  const found = await Activity.around(
    pass.planning.inputs.onProgress,
    task,
    () => importObject(conversation, { id: target.id, identity }),
    ({ value }) => value?.value,
  );
  const diagnostics = found.diagnostics.map((diagnostic) => ({ subject: target.range, ...diagnostic }));
  if (!found.value) return { diagnostics, deferred: found.deferred };
  const config = await desired?.config();
  const secrets = config ? sensitivePaths(config) : [];
  const live = { ...found.value, value: markPaths(found.value.value, secrets) };
  return {
    value: keep(pass, place, conversation, live, { tainted: false, dependencies: [], createBeforeDestroy: false }),
    diagnostics,
  };
}

async function typedIdentity(
  { provider, type, providerName }: Conversation,
  given: Value,
  { range }: ImportTarget,
): Promise<Value | Diagnostic> {
  const wanted = await provider.identityType?.(type);
  if (!wanted)
    return error(
      "Import by identity is not supported",
      `${providerName} has no identity for ${type}. Import it by "id" instead.`,
      range,
    );
  const converted = convert(given, wanted);
  return converted.ok
    ? converted.value
    : error("Invalid import identity argument", `identity${formatPath(converted.path)}: ${converted.message}.`, range);
}

export function importsWithoutBlocks({ declarations }: Blueprint): ImportDeclaration[] {
  return declarations.filter(
    (declaration): declaration is ImportDeclaration => declaration.kind === "import" && !declaration.target,
  );
}

/** An import needs a resource block, unless one is going to be generated and can be. */
export function checkImportsHaveBlocks(blueprint: Blueprint, generating: boolean): Diagnostic[] {
  return importsWithoutBlocks(blueprint).flatMap(({ block: { to, range, forEach } }) => {
    const name = formatDeclaration({
      ...to.resource,
      module: to.module.map((step) => ({ name: step.name, key: undefined })),
    });
    const generable = to.module.length === 0 && !to.key && !forEach;
    if (generating && generable) return [];
    const advice = generable
      ? "Write one, or have it generated with -generate-config-out."
      : "Write one: blocks are generated only in the root module, and without keys.";
    return error(
      "Configuration for import target does not exist",
      `There is no resource block for ${name}. ${advice}`,
      range,
    );
  });
}

/** Once everything is expanded, each import must have found its instance. */
export async function checkImportTargetsExist(pass: Pass): Promise<void> {
  for (const declaration of pass.planning.inputs.blueprint.resources.values()) {
    if (declaration.imports.length === 0 || !pass.options.selection.wants(declaration)) continue;
    for (const [name, { address, range }] of (await pass.evaluator.imports(declaration)) ?? []) {
      const found = await pass.evaluator.find(address);
      if (found !== "no-key" && found !== "no-module") continue;
      pass.report([
        error(
          "Configuration for import target does not exist",
          `The configuration has no instance ${name}. Check the keys in its address.`,
          range,
        ),
      ]);
    }
  }
}

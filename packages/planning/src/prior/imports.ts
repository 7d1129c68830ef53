import { formatAddress, formatDeclaration } from "@yuba/addresses";
import { error, type Diagnostic } from "@yuba/diagnostics";
import type { Blueprint, Desired, ImportDeclaration, ImportTarget, Instance } from "@yuba/evaluator";
import { Activity, importObject, sensitivePaths, toStored, type Conversation, type Outcome } from "@yuba/lifecycle";
import { convert, formatPath, markPaths, type Value } from "@yuba/values";
import type { Place } from "../connections.js";
import type { Scope } from "../scope.js";
import type { Prior } from "./objects.js";

/** What is to be imported at an instance's address, in a box because having nothing to import is no failure. */
export async function importTargetOf(
  { options: { adopt }, purpose, evaluator, moves }: Scope,
  { declaration, name }: Instance,
): Promise<{ readonly target?: ImportTarget } | undefined> {
  if (adopt) return formatAddress(adopt.address) === name ? { target: adopt } : {};
  if (declaration.imports.length === 0 || purpose !== "change") return {};
  const targets = await evaluator.imports(declaration);
  return targets && { target: moves.instances.has(name) ? undefined : targets.get(name) };
}

/** Finds an object that the state lacks. It is sensitive wherever its block's configuration is. */
export async function importPrior(
  { inputs }: Scope,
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
    inputs.onProgress,
    task,
    () => importObject(conversation, { id: target.id, identity }),
    ({ value }) => value?.value,
  );
  const diagnostics = found.diagnostics.map((diagnostic) => ({ subject: target.range, ...diagnostic }));
  if (!found.value) return { diagnostics, deferred: found.deferred };
  const config = await desired?.config();
  const secrets = config ? sensitivePaths(config) : [];
  const live = { ...found.value, value: markPaths(found.value.value, secrets) };
  return { value: { place, object: { live, stored: toStored(live, conversation.schema) } }, diagnostics };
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
    : error("Identity does not fit", `identity${formatPath(converted.path)}: ${converted.message}.`, range);
}

export function importsWithoutBlocks({ declarations }: Blueprint): ImportDeclaration[] {
  return declarations.filter(
    (declaration): declaration is ImportDeclaration => declaration.kind === "import" && !declaration.target,
  );
}

const NO_TARGET = "Nothing to import into";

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
    return error(NO_TARGET, `There is no resource block for ${name}. ${advice}`, range);
  });
}

/** Once everything is expanded, each import must have found its instance. */
export async function checkImportTargetsExist({ inputs, selection, evaluator }: Scope): Promise<Diagnostic[]> {
  const diagnostics: Diagnostic[] = [];
  for (const declaration of inputs.blueprint.resources.values()) {
    if (declaration.imports.length === 0 || !selection.wants(declaration)) continue;
    for (const [name, { address, range }] of (await evaluator.imports(declaration)) ?? []) {
      const found = await evaluator.find(address);
      if (found === "no-key" || found === "no-module")
        diagnostics.push(
          error(NO_TARGET, `The configuration has no instance ${name}. Check the keys in its address.`, range),
        );
    }
  }
  return diagnostics;
}

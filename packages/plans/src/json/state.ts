import { compareAddresses, type ModuleAddress } from "@yuba/addresses";
import { atOnce, mapInSteps, type Steps } from "@yuba/dag";
import { LANGUAGE_VERSION } from "@yuba/diagnostics";
import type { State, StoredInstance, StoredObject } from "@yuba/state";
import { parseJson, typeToJson, type Json } from "@yuba/values";
import { schemaKey, type Schemas } from "../model.js";
import { storedValue } from "../shown.js";
import { asData, list, object, sortedBy, table, type Finish } from "./build.js";
import { checksJson } from "./checks.js";
import { instanceMembers, moduleTreeJson } from "./modules.js";
import { attributesJson, contentJson, sensitiveJson } from "./values.js";

const FORMAT_VERSION = "1.0";

export function isEmptyState({ instances, outputs }: State): boolean {
  return instances.size === 0 && outputs.size === 0;
}

/** What `show -json` prints for a state. Sensitive values are in it, and are flagged. */
export function stateToJson(state: State, schemas: Schemas): Json {
  return atOnce(stateDocument(state, schemas, asData));
}

export function* stateDocument(state: State, schemas: Schemas, finish: Finish): Steps<Json> {
  if (isEmptyState(state)) return object({ format_version: FORMAT_VERSION });
  const outputs = table(state.outputs, ({ sensitive, deprecated, value }) =>
    object({ sensitive, deprecated: deprecated || undefined, value: contentJson(value), type: typeToJson(value.type) }),
  );
  const objects = yield* mapInSteps(objectsOf(state, schemas), ([module, json]) => [module, finish(json)] as const);
  return object({
    format_version: FORMAT_VERSION,
    terraform_version: LANGUAGE_VERSION,
    values: object({ outputs, root_module: moduleTreeJson(objects) }),
    checks: checksJson(state.checks),
  });
}

function* objectsOf(state: State, schemas: Schemas): Iterable<readonly [ModuleAddress, Json]> {
  for (const instance of [...state.instances.values()].sort((a, b) => compareAddresses(a.address, b.address))) {
    const { address, current, deposed } = instance;
    if (current) yield [address.module, objectJson(instance, current, schemas)];
    for (const [key, old] of sortedBy(deposed, ([key]) => key)) {
      yield [address.module, objectJson(instance, old, schemas, key)];
    }
  }
}

function objectJson(instance: StoredInstance, stored: StoredObject, schemas: Schemas, deposed?: string): Json {
  const { address, provider } = instance;
  const value = storedValue(stored, schemas.get(schemaKey(provider.source, address)));
  return object({
    ...instanceMembers(address, provider),
    // OpenTofu gives no deposed object its version.
    schema_version: deposed === undefined ? stored.schemaVersion : 0,
    values: attributesJson(value),
    sensitive_values: sensitiveJson(value),
    depends_on: list(stored.dependencies, (name) => name),
    tainted: stored.tainted || undefined,
    deposed_key: deposed,
    identity: stored.identity && parseJson(stored.identity.json),
    identity_schema_version: stored.identity?.version,
  });
}

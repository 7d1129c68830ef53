import type { InstanceKey } from "@yuba/addresses";
import type { Repetition, Variable } from "@yuba/config";
import type { Namespace } from "@yuba/hcl";
import {
  convert,
  dynamicType,
  listType,
  mapType,
  mark,
  nullValue,
  numberType,
  objectType,
  objectValue,
  stringType,
  toSafeInteger,
  tupleValue,
  unknownValue,
  withoutOptional,
} from "@yuba/values";
import type { Value } from "@yuba/values";
import type { InputDeclaration, ModuleBlueprint, ResourceDeclaration } from "./blueprint/declarations.js";
import { isRepeated } from "./blueprint/uses.js";
import type { Group, ModuleInstance, Repeat } from "./module-instance.js";

/** What an expression can name beside the declarations of its module. */
export interface FrameOptions {
  readonly repeat?: Repeat;
  /** The resource instance being worked on, and its object once there is one. */
  readonly owner?: { readonly declaration: ResourceDeclaration; readonly key: InstanceKey };
  readonly self?: Value;
  /** The variable whose validation this is. */
  readonly validated?: InputDeclaration;
  /** Further names, which hide the module's own. */
  readonly supplied?: ReadonlyMap<string, Value | Namespace>;
}

const UNKNOWN = unknownValue();

/** A name that is not there has been reported as a bad reference already, so here it is only unknown. */
export function names(lookup: (name: string) => Value | Namespace | undefined): Namespace {
  return {
    kind: "namespace",
    step: (key) => (key.kind === "string" && lookup(key.value)) || UNKNOWN,
    whole: () => UNKNOWN,
  };
}

/** The instance key that indexing by a value would pick. */
export function keyFor(kind: "count" | "for_each", index: Value): InstanceKey {
  const converted = convert(index, kind === "count" ? numberType : stringType);
  if (!converted.ok) return undefined;
  const { value } = converted;
  return value.kind === "number" ? toSafeInteger(value.value) : value.kind === "string" ? value.value : undefined;
}

export function markedAsDeclared(
  value: Value,
  { sensitive, ephemeral }: Pick<Variable, "sensitive" | "ephemeral">,
): Value {
  const partly = sensitive ? mark(value, "sensitive") : value;
  return ephemeral ? mark(partly, "ephemeral") : partly;
}

export function variableValue(
  module: ModuleInstance,
  input: InputDeclaration | undefined,
  validated: InputDeclaration | undefined,
): Value | undefined {
  if (!input) return undefined;
  const known = module.run.validating && input !== validated ? undefined : module.values.get(input)?.result?.value;
  return known ?? markedAsDeclared(unknownValue(withoutOptional(input.variable.type)), input.variable);
}

/** The shape of a block's instances: a tuple by index, an object by key, or the one instance itself. */
export function collect(
  kind: Repetition["kind"] | undefined,
  instances: readonly (readonly [InstanceKey, Value])[],
): Value {
  if (kind === "count") return tupleValue(instances.map(([, value]) => value));
  if (kind === "for_each") return objectValue(instances as readonly (readonly [string, Value])[]);
  return instances[0]?.[1] ?? nullValue();
}

/** When one missing key was all that was asked for, the keys alone are enough to say what is wrong with it. */
function wholeOf(
  group: Group<unknown>,
  kind: Repetition["kind"] | undefined,
  valueAt: (key: InstanceKey) => Value = () => UNKNOWN,
): Value {
  const repeats = group.expansion.result?.repeats;
  const computed = group.collection?.result?.value;
  return (
    computed ??
    (repeats
      ? collect(
          kind,
          Array.from(repeats.keys(), (key) => [key, valueAt(key)]),
        )
      : UNKNOWN)
  );
}

export function resourceValue(
  module: ModuleInstance,
  options: FrameOptions,
  declaration: ResourceDeclaration | undefined,
): Value | Namespace | undefined {
  if (!declaration) return undefined;
  const { mode, repetition } = declaration.resource;
  if (module.run.validating) return mode === "ephemeral" ? mark(UNKNOWN, "ephemeral") : UNKNOWN;
  const group = module.resources.get(declaration);
  const kind = repetition?.kind;
  const own = options.owner?.declaration === declaration;
  if (!isRepeated(kind)) return own ? options.self : group?.collection?.result?.value;
  if (!group) return undefined;
  const instanceAt = (key: InstanceKey): Value | undefined =>
    own && key === options.owner?.key ? options.self : group.members.get(key)?.result?.value;
  return {
    kind: "namespace",
    step(index) {
      const key = keyFor(kind, index);
      if (key === undefined || !group.expansion.result?.repeats?.has(key)) return undefined;
      return instanceAt(key) ?? (group.collection?.result && !own ? undefined : UNKNOWN);
    },
    whole: () =>
      wholeOf(
        own ? { ...group, collection: undefined } : group,
        kind,
        own ? (key) => instanceAt(key) ?? UNKNOWN : undefined,
      ),
  };
}

export function moduleValue(
  caller: ModuleInstance,
  called: ModuleBlueprint | undefined,
): Value | Namespace | undefined {
  if (!called) return undefined;
  const kind = called.configuration.call?.repetition?.kind;
  if (caller.run.validating) {
    const type = objectType(Array.from(called.outputs.keys(), (name) => [name, dynamicType] as const));
    return unknownValue(kind === "count" ? listType(type) : kind === "for_each" ? mapType(type) : type);
  }
  const group = caller.calls.get(called);
  if (!group) return undefined;
  if (!isRepeated(kind)) {
    const only = group.members.get(undefined);
    return group.collection?.result?.value ?? (only ? outputsOf(only) : wholeOf(group, kind));
  }
  return {
    kind: "namespace",
    step(index) {
      const instance = group.members.get(keyFor(kind, index));
      return instance && outputsOf(instance);
    },
    whole: () => wholeOf(group, kind),
  };
}

function outputsOf(instance: ModuleInstance): Namespace {
  const { outputs, whole } = instance.blueprint;
  const output = (name: string): Value | undefined => instance.values.get(outputs.get(name)!)?.result?.value;
  return {
    kind: "namespace",
    step: (key) => (key.kind === "string" ? output(key.value) : undefined),
    whole: () =>
      instance.values.get(whole!)?.result?.value ?? objectValue(Array.from(outputs.keys(), (name) => [name, UNKNOWN])),
  };
}

import type { ModulePath, ProviderAddress, ProviderSource } from "@yuba/addresses";
import type {
  Check,
  Configuration,
  Import,
  ModuleCall,
  Output,
  ProviderBlock,
  ProviderCall,
  Removed,
  Resource,
  Variable,
} from "@yuba/config";
import type { Diagnostic, SourceRange } from "@yuba/diagnostics";
import type { Expression } from "@yuba/hcl";
import type { ProviderSchema, Provisioners, ResourceSchema } from "@yuba/providers";

/** A configuration as a graph of declarations, with nothing expanded and nothing evaluated. */
export interface Blueprint {
  readonly root: ModuleBlueprint;
  /** Each after all that it needs. */
  readonly declarations: readonly Declaration[];
  /** By `formatDeclaration`. */
  readonly resources: ReadonlyMap<string, ResourceDeclaration>;
  readonly schemas: ReadonlyMap<ProviderSource, ProviderSchema>;
  readonly provisioners: Provisioners;
  readonly removals: readonly Removal[];
  module(path: ModulePath): ModuleBlueprint | undefined;
  /** The block for an address, whatever its key; the root's implied empty block where there is none. */
  provider(address: ProviderAddress): ProviderDeclaration | undefined;
}

/** A `removed` block. */
export interface Removal {
  readonly block: Removed;
  readonly module: ModuleBlueprint;
  /** The resource or module that it names, from the root and with no keys. */
  readonly address: string;
}

/** The declarations of one module, as one call of it has them. */
export interface ModuleBlueprint {
  readonly configuration: Configuration;
  /** `module.a.module.b`; empty for the root. */
  readonly address: string;
  readonly parent?: ModuleBlueprint;
  /** It, or a module that calls it, comes from somewhere other than a local path. */
  readonly remote: boolean;
  /** Its call, or one above that, sets `ignore_nested_deprecations`. */
  readonly ignoresDeprecations: boolean;
  expansion?: ExpansionDeclaration;
  whole?: WholeDeclaration;
  readonly inputs: Map<string, InputDeclaration>;
  /** What a reference to a variable waits for: its validation, or the input itself if it has none. */
  readonly variables: Map<string, InputDeclaration | ValidationDeclaration>;
  readonly locals: Map<string, LocalDeclaration>;
  readonly outputs: Map<string, OutputDeclaration>;
  readonly resources: Map<string, ResourceDeclaration>;
  readonly providerCalls: Map<string, CallDeclaration>;
  readonly checks: Map<string, CheckDeclaration>;
  readonly providers: Map<string, ProviderDeclaration>;
  readonly children: Map<string, ModuleBlueprint>;
}

/** Something that a declaration's expressions reach, and how much of it. */
export type Binding =
  | { readonly kind: "value"; readonly target: InputDeclaration | ValidationDeclaration | LocalDeclaration }
  /** With a key that can be computed beforehand, only that instance is waited for. A sibling is in the user's own block. */
  | {
      readonly kind: "resource";
      readonly target: ResourceDeclaration;
      readonly key?: Expression;
      readonly sibling?: boolean;
    }
  /** With an output, only that output; otherwise everything in the instance that the key picks, or in all of them. */
  | { readonly kind: "module"; readonly target: ModuleBlueprint; readonly key?: Expression; readonly output?: string };

export interface ProviderBinding {
  readonly declaration: ProviderDeclaration;
  /** Picks one instance of a block with `for_each`. It belongs to a module's call, or with none to the resource. */
  readonly key?: { readonly expression: Expression; readonly call?: ModuleBlueprint };
}

/** All that must be at hand before some expressions can be evaluated. */
export interface Uses {
  /** A binding comes after those that its key needs. */
  readonly bindings: Binding[];
  /** The providers' functions that are called, by their full names. */
  readonly functions: Map<string, { readonly name: string; readonly provider: ProviderBinding }>;
  /** A function is called that may read files. */
  readsFiles?: boolean;
  readonly problems: Diagnostic[];
  /** Mistakes that OpenTofu finds only where there is an instance, so that `validate` passes them. */
  readonly lateProblems: Diagnostic[];
}

interface Declared<Kind extends string> {
  readonly kind: Kind;
  /** With no keys: `module.a.local.b`. */
  readonly address: string;
  readonly module: ModuleBlueprint;
  readonly range?: SourceRange;
  readonly needs: Declaration[];
  readonly uses: Uses;
}

/** A variable's value. In a child module, `uses` are those of the call's argument, in the parent. */
export interface InputDeclaration extends Declared<"input"> {
  readonly variable: Variable;
  readonly argument?: Expression;
}

export interface ValidationDeclaration extends Declared<"validation"> {
  readonly input: InputDeclaration;
}

export interface LocalDeclaration extends Declared<"local"> {
  readonly expression: Expression;
}

export interface OutputDeclaration extends Declared<"output"> {
  readonly output: Output;
}

/** A `resource`, `data` or `ephemeral` block. */
export interface ResourceDeclaration extends Declared<"resource"> {
  readonly resource: Resource;
  /** Absent when the provider has no such type, which is among the problems. */
  readonly schema?: ResourceSchema;
  readonly repetitionUses: Uses;
  readonly imports: ImportDeclaration[];
  provider?: ProviderBinding;
  /** What `depends_on` names. */
  readonly explicit: Declaration[];
  /** What each `action_trigger` uses in its condition and keys. */
  readonly triggerUses: Uses[];
  /** Its actions, and what its triggers refer to. They are not among its `needs`, since they may refer to it. */
  readonly triggerNeeds: Declaration[];
}

/** An `action` or a `list` block. */
export interface CallDeclaration extends Declared<"action" | "list"> {
  readonly call: ProviderCall;
  /** Absent when the provider has no such type, which is among the problems. */
  readonly schema?: ResourceSchema;
  readonly repetitionUses: Uses;
  provider?: ProviderBinding;
}

/** A module call's keys and `depends_on`. Its `module` is the one called; its `uses` are in the parent. */
export interface ExpansionDeclaration extends Declared<"expansion"> {
  readonly call: ModuleCall;
  readonly explicit: Declaration[];
}

/** Everything in a called module. */
export type WholeDeclaration = Declared<"whole">;

/** A provider configuration, written or implied. */
export interface ProviderDeclaration extends Declared<"provider"> {
  readonly provider: ProviderAddress;
  /** Absent for the empty block that is implied. */
  readonly block?: ProviderBlock;
}

export interface CheckDeclaration extends Declared<"check"> {
  readonly check: Check;
}

/** An `import` block. */
export interface ImportDeclaration extends Declared<"import"> {
  readonly block: Import;
  /** Absent when no resource block matches. */
  target?: ResourceDeclaration;
  provider?: ProviderBinding;
}

/** One node of a blueprint. Its `needs` are the declarations that it refers to directly. */
export type Declaration =
  | InputDeclaration
  | ValidationDeclaration
  | LocalDeclaration
  | OutputDeclaration
  | ResourceDeclaration
  | CallDeclaration
  | ExpansionDeclaration
  | WholeDeclaration
  | ProviderDeclaration
  | CheckDeclaration
  | ImportDeclaration;

export function noUses(): Uses {
  return { bindings: [], functions: new Map(), problems: [], lateProblems: [] };
}

export function declared<Kind extends string>(
  kind: Kind,
  module: ModuleBlueprint,
  address: string,
  range?: SourceRange,
): Declared<Kind> {
  return { kind, address, module, range, needs: [], uses: noUses() };
}

/** A module's own declarations that have a value in each of its instances. */
export function membersOf(module: ModuleBlueprint): Member[] {
  return [
    ...module.variables.values(),
    ...module.locals.values(),
    ...module.resources.values(),
    ...module.outputs.values(),
  ];
}

export type Member =
  InputDeclaration | ValidationDeclaration | LocalDeclaration | ResourceDeclaration | OutputDeclaration;

const placesOfRemovals = new WeakMap<readonly Removal[], ReadonlyMap<string, number>>();

/** The last `removed` block that covers a resource, named as `formatDeclaration` does. */
export function removalOf({ removals }: Blueprint, resource: string): Removal | undefined {
  let places = placesOfRemovals.get(removals);
  if (!places) placesOfRemovals.set(removals, (places = new Map(removals.map(({ address }, at) => [address, at]))));
  const names = resource.split(".");
  return removals[Math.max(...names.map((_, at) => places.get(names.slice(0, at + 1).join(".")) ?? -1))];
}

import type { CallAddress, ModulePath, ProviderSource, ResourceName, Target } from "@yuba/addresses";
import type { Diagnostic, Result, SourceRange } from "@yuba/diagnostics";
import type { Attribute, Body, Defaults, Expression, Scope, Traversal, TypeConstraint } from "@yuba/hcl";
import type { Path, Type, Value } from "@yuba/values";

/** A module in its place in the tree. One folder that is called twice gives two of these. */
export interface Configuration {
  readonly path: ModulePath;
  readonly module: Module;
  readonly parent?: Configuration;
  /** The parent's block that calls this module. */
  readonly call?: ModuleCall;
  /** The version that was installed, for a module from a registry. */
  readonly version?: string;
  readonly children: ReadonlyMap<string, Configuration>;
}

/** One folder's files, checked and with their overrides merged. A block's `range` is its header. */
export interface Module {
  /** As `path.module` gives it: relative to the working directory, with forward slashes. */
  readonly directory: string;
  /** The configuration files that were read; none for a folder that holds none. */
  readonly files: readonly string[];
  readonly variables: ReadonlyMap<string, Variable>;
  readonly locals: ReadonlyMap<string, Attribute>;
  readonly outputs: ReadonlyMap<string, Output>;
  /** By `formatResourceName`, the data sources of check blocks included. */
  readonly resources: ReadonlyMap<string, Resource>;
  /** By `formatCallName`. There are lists only in a root module that was loaded with its query files. */
  readonly providerCalls: ReadonlyMap<string, ProviderCall>;
  readonly calls: ReadonlyMap<string, ModuleCall>;
  /** By `name` or `name.alias`. */
  readonly providers: ReadonlyMap<string, ProviderBlock>;
  readonly requiredProviders: ReadonlyMap<string, RequiredProvider>;
  /** By the provider's local name. */
  readonly providerMeta: ReadonlyMap<string, BodyBlock>;
  readonly checks: ReadonlyMap<string, Check>;
  readonly moved: readonly Moved[];
  readonly removed: readonly Removed[];
  readonly imports: readonly Import[];
  /** A `cloud` block appears as a backend of type "cloud". */
  readonly backend?: BodyBlock & { readonly type: string };
  /** The blocks of override files are merged by their labels, in order, which is the encryption layer's job. */
  readonly encryption?: BodyBlock & { readonly overrides: readonly BodyBlock[] };
  readonly early: EarlyScope;
}

/** What is known before any state or provider is: variables, locals, `path`, the workspace and built-in functions. */
export interface EarlyScope {
  /** `purpose` names the setting for messages, as in "the source of module.vpc". */
  evaluate(expression: Expression, purpose: string): Result<Value>;
  /** For a body. A reference to anything that is not known early fails where it is evaluated. */
  readonly scope: Scope;
  /** Says why any of these references has no early value, even one that evaluation would skip or `try` would hide. */
  check(references: readonly Traversal[], purpose: string): readonly Diagnostic[];
}

/** A block whose body only another layer can read. */
export interface BodyBlock {
  readonly body: Body;
  readonly range: SourceRange;
}

/** A validation, precondition, postcondition or assertion. */
export interface Condition {
  readonly condition: Expression;
  readonly errorMessage: Expression;
  readonly range: SourceRange;
}

/** A `variable` block. */
export interface Variable {
  readonly name: string;
  readonly description?: string;
  /** With its optional attributes; dynamic when none is declared. */
  readonly type: Type;
  readonly typeDefaults?: Defaults;
  /** Already converted to the type. Absent for a required variable. */
  readonly default?: Value;
  /** Whether text from a flag or the environment is parsed as an expression or taken as it stands. */
  readonly parsing: "literal" | "expression";
  readonly nullable: boolean;
  readonly sensitive: boolean;
  readonly ephemeral: boolean;
  /** True if its value must be known early, false if it may not be used early. */
  readonly const?: boolean;
  readonly deprecated?: string;
  readonly validations: readonly Condition[];
  readonly range: SourceRange;
}

/** An `output` block. */
export interface Output {
  readonly name: string;
  readonly description?: string;
  readonly value: Expression;
  /** What the value is converted to, if the block says. */
  readonly type?: TypeConstraint;
  readonly sensitive: boolean;
  readonly ephemeral: boolean;
  readonly deprecated?: string;
  readonly dependsOn: readonly Traversal[];
  readonly preconditions: readonly Condition[];
  readonly range: SourceRange;
}

/** The argument that says how many instances a block has. */
export interface Repetition {
  readonly kind: "count" | "for_each" | "enabled";
  readonly expression: Expression;
}

/** `name`, `name.alias` or `name.alias[key]`. */
export interface ProviderReference {
  readonly name: string;
  readonly alias?: string;
  readonly key?: Expression;
  /** It is not written out: the first word of a resource's type stands for it. */
  readonly implied?: boolean;
  readonly range: SourceRange;
}

/** A `resource`, `data` or `ephemeral` block. */
export interface Resource extends ResourceName {
  /** What is left for the provider's schema, with any `_` block merged in. */
  readonly body: Body;
  readonly repetition?: Repetition;
  /** Implied by the type's first word when the block has no `provider` argument. */
  readonly provider: ProviderReference;
  readonly providerSource: ProviderSource;
  readonly dependsOn: readonly Traversal[];
  readonly preconditions: readonly Condition[];
  readonly postconditions: readonly Condition[];
  readonly createBeforeDestroy: boolean;
  readonly preventDestroy?: Expression;
  /** False for `lifecycle { destroy = false }`: the object is forgotten where it would be deleted. */
  readonly destroy: boolean;
  readonly ignoreChanges: "all" | readonly { readonly path: Path; readonly range: SourceRange }[];
  /** Each names one managed resource, and is in native syntax even if its file is JSON. */
  readonly replaceTriggeredBy: readonly Expression[];
  readonly actionTriggers: readonly ActionTrigger[];
  readonly connection?: BodyBlock;
  readonly provisioners: readonly ProvisionerBlock[];
  /** The check block that holds this data source. */
  readonly check?: string;
  readonly range: SourceRange;
  readonly typeRange: SourceRange;
}

/** An `action` block, or a query file's `list` block. */
export interface ProviderCall
  extends
    Pick<CallAddress, "kind" | "type" | "name">,
    Pick<Resource, "repetition" | "provider" | "providerSource" | "range" | "typeRange"> {
  /** That of its `config` block, which is left for the provider's schema. */
  readonly body: Body;
  /** Only for a list. */
  readonly includeResource?: Expression;
  readonly limit?: Expression;
}

/** A moment in an object's life at which actions can run. A replacement counts as a create. */
export type TriggerEvent = "before_create" | "after_create" | "before_update" | "after_update";

/** An `action_trigger` block. */
export interface ActionTrigger {
  readonly events: readonly TriggerEvent[];
  readonly condition?: Expression;
  /** In the order in which they run. `name` is as `formatCallName` gives it. */
  readonly actions: readonly { readonly name: string; readonly key?: Expression; readonly range: SourceRange }[];
}

/** A `provisioner` block, whose body is left for its type's schema. */
export interface ProvisionerBlock extends BodyBlock {
  readonly type: string;
  readonly when: "create" | "destroy";
  readonly onFailure: "fail" | "continue";
  readonly connection?: BodyBlock;
}

/** A `module` block. */
export interface ModuleCall {
  readonly name: string;
  /** As evaluated in the early scope; empty if that failed. */
  readonly source: string;
  readonly sourceRange: SourceRange;
  readonly versionConstraint?: string;
  readonly arguments: ReadonlyMap<string, Attribute>;
  /** Holds the arguments, and whatever else was written beside them; see `checkArguments`. */
  readonly body: Body;
  readonly repetition?: Repetition;
  readonly providers: readonly { readonly inChild: ProviderReference; readonly inParent: ProviderReference }[];
  readonly dependsOn: readonly Traversal[];
  /** Using something deprecated draws no warning inside the module, nor inside those that it calls. */
  readonly ignoreNestedDeprecations?: boolean;
  readonly range: SourceRange;
}

/** A `provider` block, whose body is left for the provider's schema. */
export interface ProviderBlock extends BodyBlock {
  readonly name: string;
  readonly alias?: string;
  readonly source: ProviderSource;
  readonly versionConstraint?: string;
  readonly forEach?: Expression;
  /** `each.value` by `each.key`, from evaluating `for_each` in the early scope. */
  readonly instances?: ReadonlyMap<string, Value>;
  /** An empty block in a child module that only stands for the configuration that its caller passes. */
  readonly proxy: boolean;
  /** It stands for a test's mock, which takes no settings. */
  readonly mocked?: boolean;
  /** Names that hide the module's own, for a block that comes from a test file. */
  readonly supplied?: ReadonlyMap<string, Value>;
}

/** One entry of `required_providers`. */
export interface RequiredProvider {
  readonly name: string;
  readonly source: ProviderSource;
  readonly versionConstraint?: string;
  readonly aliases: readonly string[];
  readonly range: SourceRange;
}

/** A `check` block. */
export interface Check {
  readonly name: string;
  readonly data?: Resource;
  readonly asserts: readonly Condition[];
  readonly range: SourceRange;
}

/** Both ends are relative to the declaring module, and of one kind. */
export interface Moved {
  readonly from: Target;
  readonly to: Target;
  readonly range: SourceRange;
}

/** A `removed` block. */
export interface Removed {
  /** Relative to the declaring module, with no keys. */
  readonly from: Target;
  readonly destroy: boolean;
  readonly provisioners: readonly ProvisionerBlock[];
  readonly range: SourceRange;
}

/** An `import` block. */
export interface Import {
  /** The keys are expressions, evaluated in the root module with this block's `each`. */
  readonly to: {
    readonly module: readonly { readonly name: string; readonly key?: Expression }[];
    readonly resource: ResourceName;
    readonly key?: Expression;
    readonly range: SourceRange;
  };
  /** Exactly one of `id` and `identity` is set. */
  readonly id?: Expression;
  readonly identity?: Expression;
  readonly forEach?: Expression;
  /** Implied by the type's first word when the block has no `provider` argument. */
  readonly provider: ProviderReference;
  readonly providerSource: ProviderSource;
  readonly range: SourceRange;
}

import type { InstanceAddress, ModuleAddress, ProviderAddress } from "@yuba/addresses";
import type { GivenVariable } from "@yuba/config";
import type { Diagnostic } from "@yuba/diagnostics";
import type { FunctionDefinition } from "@yuba/hcl";
import type { Provider } from "@yuba/providers";
import type { Value } from "@yuba/values";
import type { Blueprint, Declaration, ResourceDeclaration } from "./blueprint/declarations.js";
import type { CheckLog } from "./check-log.js";
import type { Dependency } from "./dependency.js";
import type { Instance } from "./instance.js";

/** A host's answer about one instance. */
export interface Resolution {
  /** What references to the instance see; absent if there is no such object. */
  readonly value?: Value;
  /** It is left for a later plan, and so is everything that depends on it. */
  readonly deferred?: boolean;
}

/** An output, a validated variable or a check block in one module instance, once it is evaluated. */
export interface NamedValue {
  readonly declaration: Declaration;
  readonly module: ModuleAddress;
  /** `module.a[0].check.b`. */
  readonly address: string;
  readonly value: Value;
  readonly after: Dependency;
}

/** The phase that an evaluator serves. The evaluator knows what the configuration says; the host knows what exists. */
export interface Host {
  /** Asked once for each instance. Answering nothing fails it, and whatever depends on it. */
  resolve(instance: Instance): Resolution | undefined | Promise<Resolution | undefined>;
  /** A provider to call functions on: the instance at that address if it is `configured`, else any of its source. */
  provider(address: ProviderAddress, configured: boolean): Promise<Provider | undefined>;
  report(diagnostics: readonly Diagnostic[]): void;
  /** Told of each resource that turns out to have no instances. */
  empty?(declaration: ResourceDeclaration, module: ModuleAddress): void;
  /** Told of each output, variable validation and check block that was evaluated. */
  evaluated?(named: NamedValue): void;
  /** Told of the resources whose keys, or whose modules' keys, are not known. `address` has `[*]` in their place. */
  unexpanded?(declaration: ResourceDeclaration, address: string): void;
}

/** What a run gives its expressions, whatever the phase. */
export interface Settings {
  readonly variables: ReadonlyMap<string, GivenVariable>;
  readonly functions: ReadonlyMap<string, FunctionDefinition>;
  readonly workspace: string;
  /** The value of `path.cwd`. */
  readonly cwd: string;
  /**
   * Locals and outputs by address. Those in it are taken as they stand and the others are added, so that a later
   * evaluator sees what an earlier one did, whatever `uuid` or `file` would give by then.
   */
  readonly remembered?: Map<string, Value>;
  /**
   * Fills with the locals that depend only on literals and files, by declaration, so that validating and then
   * planning compute each once. Use a new map once anything has been applied.
   */
  readonly fixedLocals?: Map<string, Value>;
}

/** What an evaluator works on, for whom, and how strictly. */
export interface EvaluatorOptions {
  readonly blueprint: Blueprint;
  readonly host: Host;
  readonly settings: Settings;
  /** In "validate" each block has one instance, and variables, resources and modules are unknown. */
  readonly phase: "validate" | "plan" | "apply";
  /** What an unknown `count`, `for_each` or `enabled` gives: an error (the default), an unknown value, or a deferral. */
  readonly unknownKeys?: "error" | "unknown" | "defer";
  /** What a failed precondition or postcondition of a resource or an output is. An error by default. */
  readonly conditions?: "error" | "warning" | "skip";
  readonly checks?: CheckLog;
  /** How many instances the host can work on at once, so that it is kept busy. 10 by default. */
  readonly parallelism?: number;
  /** Objects that references may see even if their blocks have lost their keys, because nothing has deleted them. */
  readonly existing?: readonly InstanceAddress[];
}

import type { ResourceMode, Target } from "@yuba/addresses";
import type { Diagnostic, SourceRange } from "@yuba/diagnostics";
import type { Attribute, Traversal } from "@yuba/hcl";
import type { Value } from "@yuba/values";
import type { Condition, Configuration, ModuleCall, ProviderBlock, Variable } from "../model.js";

/** What a file gives all of its runs, and what a run adds for itself. */
export interface TestSettings {
  readonly variables: ReadonlyMap<string, Attribute>;
  /** By `formatTarget`. */
  readonly overrides: ReadonlyMap<string, TestOverride>;
  /** Mistakes that fail only the runs that they concern, so that the other files are still tested. */
  readonly problems: readonly Diagnostic[];
}

/** One `.tftest.hcl` file. */
export interface TestFile extends TestSettings {
  /** Relative to the root module, with forward slashes. */
  readonly path: string;
  /** By `name` or `name.alias`, mocks included. */
  readonly providers: ReadonlyMap<string, TestProvider>;
  /** Its `variable` blocks, which give a type and a default to values from outside. */
  readonly inputs: readonly Variable[];
  readonly runs: readonly TestRun[];
}

/** A `run` block of a test file. */
export interface TestRun extends TestSettings {
  readonly name: string;
  readonly command: "apply" | "plan";
  readonly mode: "normal" | "refresh-only";
  readonly refresh: boolean;
  readonly targets: readonly Traversal[];
  readonly replace: readonly Traversal[];
  /** Empty for all of the file's, under their own names. */
  readonly providers: ModuleCall["providers"];
  readonly asserts: readonly Condition[];
  /** `address` is `var.a`, `output.a`, `check.a`, or that of a resource or an instance in the root module. */
  readonly expectedFailures: readonly { readonly address: string; readonly range: SourceRange }[];
  /** Runs with one key share a state, whatever they test. The root module's key is the empty string. */
  readonly stateKey?: string;
  /** What is tested in place of the root module. */
  readonly module?: ModuleCall;
  /** That module, as a root of its own. Absent if it could not be loaded. */
  readonly configuration?: Configuration;
  readonly range: SourceRange;
}

/** An `override_resource`, `override_data` or `override_module` block. */
export interface TestOverride {
  /** With no keys. */
  readonly target: Target;
  /** The mode that the block's type asks for; absent for a module. */
  readonly mode?: ResourceMode;
  /** Attributes, or a module's outputs. */
  readonly values: ReadonlyMap<string, Value>;
  readonly range: SourceRange;
}

/** A test file's `provider` or `mock_provider` block. */
export interface TestProvider extends Omit<ProviderBlock, "source" | "instances" | "proxy"> {
  /** Set for a `mock_provider` block. */
  readonly mock?: MockData;
  /** The folder of `.tfmock.hcl` files that it names. What they hold is already in `mock`. */
  readonly mockSource?: { readonly directory: string; readonly range: SourceRange };
}

/** What a `mock_provider` answers with. */
export interface MockData {
  /** By the mode and the type, with a space between them. */
  readonly defaults: ReadonlyMap<string, ReadonlyMap<string, Value>>;
  readonly overrides: ReadonlyMap<string, TestOverride>;
}

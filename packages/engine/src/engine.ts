import { BUILTIN_PROVIDER, type ProviderSource } from "@yuba/addresses";
import type { Configuration, Module, TestFile } from "@yuba/config";
import { login, logout, readLockFile, type Locks, type PackageId, type TokenStore } from "@yuba/installer";
import type { Listing } from "@yuba/planning";
import type { ProviderSchema } from "@yuba/providers";
import { emptyState, type Cipher, type Doubt, type Snapshot, type State } from "@yuba/state";
import { plainOutputs, planAndApply, type Applied, type ApplyOptions, type RunOptions } from "./runs/apply.js";
import * as takes from "./arguments.js";
import { binary, callback, checked, name, state as aState, text } from "./request/check.js";
import { readDoubts, settleDoubts } from "./storage/doubts.js";
import { Context } from "./request/context.js";
import type { ReferenceGraph } from "./configuration/graph.js";
import { findLinks, type Links } from "./configuration/links.js";
import { withHeldState, type HeldState } from "./runs/held.js";
import { query, type QueryOptions } from "./runs/query.js";
import { importNow } from "./runs/import.js";
import { initialiseFromPlan, type InitFromPlanOptions } from "./init/from-plan.js";
import { initialise, type InitOptions } from "./init/init.js";
import { referenceGraph, withInspector, type Inspector } from "./configuration/inspect.js";
import { installModules, installOptions, placeOf, type LoginOptions, type ModuleOptions } from "./init/installing.js";
import {
  checkConfiguration,
  loadAlone,
  loadWithTests,
  loadWorking,
  type TestDirectoryOptions,
} from "./configuration/load.js";
import type { EngineOptions } from "./request/options.js";
import { outcomeOf, type Outcome } from "./request/outcome.js";
import { lockPackages, mirrorPackages, type LockProvidersOptions, type PlatformOptions } from "./init/packages.js";
import { withLockedRun, makePlan, type PlanOptions } from "./runs/plan.js";
import type { Proposal } from "./runs/proposal.js";
import { redactOutputs, type RedactedOutput } from "./runs/review.js";
import { findProviders, usesBuiltin } from "./providers/find.js";
import { applyProposal, loadPlan, type HoldOptions } from "./runs/saved-plan.js";
import { currentStorage, rootEncryption, withSession, type LockingOptions } from "./storage/session.js";
import { describeState, editState, forceUnlock, loadState, pushState } from "./storage/stored-state.js";
import type { DescribedState, EditOptions, PushOptions, StateEdit } from "./storage/stored-state.js";
import { testInputsOf, type TestInputs } from "./configuration/test-inputs.js";
import { validateWithTests, type ValidateOptions } from "./configuration/validate.js";
import { openSandbox, type Sandbox, type SandboxOptions } from "./runs/sandbox.js";
import { loadSchemas, withPool } from "./configuration/prepare.js";
import { workspacesOf, type Workspaces } from "./storage/workspaces.js";

/**
 * One working directory. It holds nothing open between requests, so there is nothing to close, and any number of
 * engines can share a process. No request rejects: what goes wrong is in its outcome.
 */
export class Engine {
  /** The backend's separate states for this configuration. */
  readonly workspaces: Workspaces;
  readonly #context: Context;

  /** Throws a `DiagnosticError` if the options are not valid. */
  constructor(options: EngineOptions) {
    this.#context = new Context(checked("options", takes.ENGINE, options));
    this.workspaces = workspacesOf(this.#context);
  }

  /** Sets up the backend, and installs modules and providers. */
  init(options: InitOptions = {}): Promise<Outcome<void>> {
    return outcomeOf((report) => initialise(this.#context, report, checked("options", takes.INIT, options)));
  }

  /** Readies a directory, which may be empty, for `applyPlan`: it installs the very providers that the plan was made with. */
  initFromPlan(proposal: Proposal, options: InitFromPlanOptions = {}): Promise<Outcome<void>> {
    return outcomeOf((report) =>
      initialiseFromPlan(this.#context, report, proposal, checked("options", takes.INIT_FROM_PLAN, options)),
    );
  }

  /** The part of `init` that installs modules. */
  installModules(options: ModuleOptions = {}): Promise<Outcome<void>> {
    return outcomeOf(async (report) => {
      checked("options", takes.MODULES, options);
      await installModules(this.#context, report, await installOptions(this.#context, report, options.signal), options);
    });
  }

  /** What the dependency lock file selects. */
  lockedProviders(): Promise<Outcome<Locks>> {
    return outcomeOf(async (report) => report.take(await readLockFile(placeOf(this.#context, report).directory)));
  }

  /** Adds the providers' hashes for some platforms to the lock file, installing nothing. */
  lockProviders(options: LockProvidersOptions = {}): Promise<Outcome<Locks>> {
    return outcomeOf((report) =>
      lockPackages(this.#context, report, checked("options", takes.LOCK_PROVIDERS, options)),
    );
  }

  /** Copies the providers into a folder that can serve as a filesystem or network mirror. */
  mirrorProviders(directory: string, options: PlatformOptions = {}): Promise<Outcome<readonly PackageId[]>> {
    return outcomeOf((report) =>
      mirrorPackages(
        this.#context,
        report,
        checked("directory", name, directory),
        checked("options", takes.PLATFORMS, options),
      ),
    );
  }

  /** Gets a token for a registry's host, and gives the place in which it is now kept. */
  login(hostname: string, options: LoginOptions): Promise<Outcome<TokenStore>> {
    return outcomeOf(async (report) =>
      report.take(
        await login({
          ...checked("options", takes.LOGIN, options),
          ...(await installOptions(this.#context, report, options.signal)),
          hostname: checked("hostname", text, hostname),
        }),
      )!,
    );
  }

  /** Forgets a host's token without revoking it. Gives where it was, or nothing if there was none. */
  logout(hostname: string): Promise<Outcome<TokenStore | undefined>> {
    return outcomeOf(async (report) =>
      report.take(
        await logout({
          ...(await installOptions(this.#context, report, undefined)),
          hostname: checked("hostname", text, hostname),
        }),
      ),
    );
  }

  /** Checks the configuration by itself: no variable's value, no state and no provider's settings are needed. */
  validate(options: ValidateOptions = {}): Promise<Outcome<void>> {
    return outcomeOf((report) => validateWithTests(this.#context, report, checked("options", takes.VALIDATE, options)));
  }

  /** The test files, with the modules that their runs name. */
  tests(options: TestDirectoryOptions = {}): Promise<Outcome<readonly TestFile[]>> {
    return outcomeOf(
      async (report) => (await loadWithTests(this.#context, report, checked("options", takes.TESTS, options))).tests,
    );
  }

  /** All that a runner of those files reads, such as `@yuba/testing`. */
  testInputs(options: TestDirectoryOptions = {}): Promise<Outcome<TestInputs>> {
    return outcomeOf((report) => testInputsOf(this.#context, report, checked("options", takes.TESTS, options)));
  }

  /** Plans another configuration against another state, as a test's run does, with this engine's providers. */
  sandbox(options: SandboxOptions): Promise<Outcome<Sandbox>> {
    return outcomeOf(
      async (report) => (await openSandbox(this.#context, report, checked("options", takes.SANDBOX, options)))!,
    );
  }

  /** Works out what would change, and changes nothing. */
  plan(options: PlanOptions = {}): Promise<Outcome<Proposal>> {
    return outcomeOf(async (report) => {
      const request = { ...checked("options", takes.PLAN, options), operation: "OperationTypePlan" };
      return (await withLockedRun(this.#context, report, request, (run) =>
        makePlan(this.#context, report, run, options),
      ))!;
    });
  }

  /** Runs the `list` blocks of the `.tfquery.hcl` files, to find existing objects. It changes no object and no state. */
  query(options: QueryOptions = {}): Promise<Outcome<readonly Listing[]>> {
    return outcomeOf((report) => query(this.#context, report, checked("options", takes.QUERY, options)));
  }

  /** Plans and applies under one lock. `approve` comes between the two. */
  apply(options: ApplyOptions = {}): Promise<Outcome<Applied>> {
    return outcomeOf(
      async (report) => (await planAndApply(this.#context, report, checked("options", takes.APPLY, options)))!,
    );
  }

  /** Locks the state and lends it for the length of `use`, so that other work can come between planning and applying. */
  hold<T>(use: (held: HeldState) => Promise<T>, options: HoldOptions = {}): Promise<Outcome<T>> {
    return outcomeOf((report) =>
      withHeldState(
        this.#context,
        report,
        checked("options", takes.HOLD, options),
        checked("use", callback("hold"), use),
      ),
    );
  }

  /** Where the state is, and which states the configuration reads, as far as is known without a plan. Nothing is reached. */
  links(): Promise<Outcome<Links>> {
    return outcomeOf((report) => findLinks(this.#context, report));
  }

  /** What encrypts this directory's saved plans; nothing if they are not encrypted. */
  planCipher(): Promise<Outcome<Cipher | undefined>> {
    return outcomeOf(async (report) => report.take(await rootEncryption(this.#context))?.plan);
  }

  /** Reads what `Proposal.save` gave. `name` is for messages. */
  loadPlan(bytes: Uint8Array, name = "the plan"): Promise<Outcome<Proposal>> {
    return outcomeOf((report) => loadPlan(this.#context, report, checked("bytes", binary, bytes), name));
  }

  /** Applies a plan that was made earlier. It is refused if the state or the providers have changed since. */
  applyPlan(proposal: Proposal, options: RunOptions = {}): Promise<Outcome<Applied>> {
    return outcomeOf((report) =>
      applyProposal(this.#context, report, proposal, checked("options", takes.RUN, options)),
    );
  }

  /** Adds an existing object to the state at once. An `import` block does the same with a plan to review. */
  import(address: string, id: string, options: RunOptions = {}): Promise<Outcome<State>> {
    return outcomeOf(
      async (report) =>
        (await importNow(
          this.#context,
          report,
          checked("address", text, address),
          checked("id", text, id),
          checked("options", takes.RUN, options),
        ))!,
    );
  }

  /** Lends an inspector for the length of `use`. */
  inspect<T>(use: (inspector: Inspector) => Promise<T>, options: LockingOptions = {}): Promise<Outcome<T>> {
    return outcomeOf((report) =>
      withInspector(
        this.#context,
        report,
        checked("options", takes.LOCKING, options),
        checked("use", callback("inspect"), use),
      ),
    );
  }

  /** The root module with all that it calls. */
  configuration(): Promise<Outcome<Configuration>> {
    return outcomeOf(async (report) => (await loadWorking(this.#context, report)).configuration);
  }

  /** What refers to what. A cycle is an error, but the graph is given beside it. */
  graph(): Promise<Outcome<ReferenceGraph>> {
    return outcomeOf((report) => referenceGraph(this.#context, report));
  }

  /** What one folder declares. Nothing needs to be installed, since the modules that it calls are not read. */
  module(directory: string): Promise<Outcome<Module>> {
    return outcomeOf(async (report) => {
      const { value, diagnostics } = await loadAlone(this.#context, checked("directory", text, directory));
      report.add(diagnostics);
      return value;
    });
  }

  /** The schemas of the providers that the configuration uses, and of those that a state does if one is given. Never from the cache. */
  schemas(state?: State): Promise<Outcome<ReadonlyMap<ProviderSource, ProviderSchema>>> {
    return outcomeOf(async (report) => {
      if (state !== undefined) checked("state", aState, state);
      const { configuration } = await loadWorking(this.#context, report);
      const available = await findProviders(this.#context, report, configuration, state);
      const inUse = available.inUse.filter(
        (source) => source !== BUILTIN_PROVIDER || usesBuiltin(configuration, state),
      );
      return withPool(available, (pool) => loadSchemas({ ...available, inUse }, pool, true));
    });
  }

  /** A state with the schemas of its resource types, as rendering it and its JSON form need them. */
  describeState(state: State): Promise<Outcome<DescribedState>> {
    return outcomeOf((report) => describeState(this.#context, report, checked("state", aState, state)));
  }

  /** The stored state, with whatever a crash left in the journal; nothing if there is none. It takes no lock.
   * With `checkVersion`, every module must load, and Yuba must meet its `required_version`. */
  readState(options: { readonly checkVersion?: boolean } = {}): Promise<Outcome<Snapshot | undefined>> {
    return outcomeOf(async (report) => {
      if (checked("options", takes.READ_STATE, options).checkVersion) await checkConfiguration(this.#context, report);
      const storage = await currentStorage(this.#context, report);
      return withSession(this.#context, report, storage, {}, async ({ snapshot }) => snapshot);
    });
  }

  /** The stored root outputs as plain JavaScript, sensitive ones included. */
  outputs(): Promise<Outcome<Readonly<Record<string, unknown>>>> {
    return this.#fromState(plainOutputs);
  }

  /** The stored root outputs as they may be shown: each says whether it is sensitive, and has a value only if not. */
  redactedOutputs(): Promise<Outcome<Readonly<Record<string, RedactedOutput>>>> {
    return this.#fromState(redactOutputs);
  }

  async #fromState<T>(pick: (state: State) => T): Promise<Outcome<T>> {
    const read = await this.readState();
    return read.ok
      ? { ...read, value: pick(read.value?.state ?? emptyState) }
      : { ok: false, diagnostics: read.diagnostics };
  }

  /**
   * Reads a state file's bytes, decrypting them as the configuration says. `name` is for messages. A remote backend's
   * `errored.tfstate` is opened with `lineage`, by default the stored state's.
   */
  loadState(
    bytes: Uint8Array,
    name = "the state",
    options: { readonly lineage?: string } = {},
  ): Promise<Outcome<Snapshot | undefined>> {
    return outcomeOf((report) => {
      const { lineage } = checked("options", takes.LOAD_STATE, options);
      return loadState(this.#context, report, checked("bytes", binary, bytes), name, lineage);
    });
  }

  /** The objects that may exist though the state lacks them, as when an apply died before its provider answered. */
  inDoubt(): Promise<Outcome<readonly Doubt[]>> {
    return outcomeOf((report) => readDoubts(this.#context, report));
  }

  /** Records that someone has looked for the objects in doubt at some addresses, and gives them. */
  settle(addresses: readonly string[] | "all", options: LockingOptions = {}): Promise<Outcome<readonly Doubt[]>> {
    return outcomeOf((report) =>
      settleDoubts(
        this.#context,
        report,
        checked("addresses", takes.SETTLING, addresses),
        checked("options", takes.LOCKING, options),
      ),
    );
  }

  /** Changes the stored state under its lock. Nothing is saved after an error, or if `edit` gives no state. */
  editState(edit: StateEdit, options: EditOptions = {}): Promise<Outcome<void>> {
    return outcomeOf((report) =>
      editState(
        this.#context,
        report,
        checked("edit", callback("edit"), edit),
        checked("options", takes.EDIT, options),
      ),
    );
  }

  /** Replaces the stored state with a later one of the same lineage. */
  pushState(snapshot: Snapshot, options: PushOptions = {}): Promise<Outcome<Snapshot>> {
    return outcomeOf((report) =>
      pushState(
        this.#context,
        report,
        checked("snapshot", takes.SNAPSHOT, snapshot),
        checked("options", takes.PUSH, options),
      ),
    );
  }

  /** Releases a lock that another run left behind. Its id is in the error that the lock causes. */
  forceUnlock(id: string): Promise<Outcome<void>> {
    return outcomeOf((report) => forceUnlock(this.#context, report, checked("id", text, id)));
  }
}

import type { ResourceMode } from "@yuba/addresses";
import type { Diagnostic } from "@yuba/diagnostics";
import type { Path, Type, Value } from "@yuba/values";
import type { FunctionSchema, ProviderSchema } from "./schema.js";

/** A provider knows no source files, so it points at an attribute; `locateDiagnostics` finds the range. */
export interface ProviderDiagnostic extends Diagnostic {
  readonly path?: Path;
}

/** What every call to a provider gives. */
export interface Answer {
  readonly diagnostics: readonly ProviderDiagnostic[];
}

/** Why a provider cannot answer yet. */
export type DeferralReason = "resource_config_unknown" | "provider_config_unknown" | "absent_prereq" | "unknown";

interface DeferrableAnswer extends Answer {
  readonly deferred?: DeferralReason;
}

/** Bytes that a provider keeps with an object for its own use. */
export type PrivateData = Uint8Array | undefined;

/** The few attributes by which a provider knows an object for all its life, and the version of their schema. */
export interface Identity {
  readonly version: number;
  readonly value: Value;
}

/** An object as a state holds it, under a schema that may no longer exist. */
export interface RawObject {
  readonly version: number;
  readonly json?: string;
  readonly flatmap?: ReadonlyMap<string, string>;
  readonly identity?: { readonly version: number; readonly json: string };
}

/** An answer that is one object. */
export interface ObjectAnswer extends DeferrableAnswer {
  /** Null when the object does not exist. */
  readonly value: Value;
  readonly private?: PrivateData;
  readonly identity?: Identity;
  /** While planning, for a data source in this process: the value may hold unknowns, and is read again when applying. */
  readonly provisional?: boolean;
}

/** One change to plan or to apply. */
export interface ChangeRequest {
  readonly type: string;
  /** Null to create. */
  readonly prior: Value;
  /** Null to delete. */
  readonly config: Value;
  /** The proposed object when planning, the planned one when applying. Null to delete. */
  readonly next: Value;
  readonly private?: PrivateData;
  /** The prior one when planning or deleting, the planned one otherwise. */
  readonly identity?: Identity;
  readonly meta?: Value;
}

/** The object that a change will give, or gave. */
export interface ChangeAnswer extends ObjectAnswer {
  /** The provider is built on the older SDK, whose answers break the rules in harmless ways. */
  readonly legacyTypeSystem?: boolean;
}

/** When an ephemeral resource must next be renewed, and the data to do it with. */
export interface Renewal extends Answer {
  readonly private?: PrivateData;
  readonly renewAt?: Date;
}

/** A search for the existing objects of a managed resource type. */
export interface ListRequest {
  readonly type: string;
  readonly config: Value;
  /** Each object's value is wanted, and not only its identity. */
  readonly includeValues: boolean;
  /** The most objects to give. */
  readonly limit: number;
}

/** An existing object that a search found. */
export interface ListedObject {
  readonly identity: Identity;
  /** For people. */
  readonly displayName: string;
  readonly value?: Value;
}

/** A function's result, or what is wrong and with which argument. */
export type FunctionAnswer = { readonly value: Value } | { readonly error: string; readonly argument?: number };

/**
 * One provider, in a process of its own or in this one. It is configured at most once. Values go in and come
 * out with no marks. A failed call answers with diagnostics; only `schema` rejects, with a `DiagnosticError`.
 */
export interface Provider {
  /** With `live`, the provider itself is asked and any cached schema is replaced. */
  schema(options?: { readonly live?: boolean }): Promise<ProviderSchema>;
  validateConfig(config: Value): Promise<Answer>;
  configure(config: Value, options?: { readonly allowDeferral?: boolean }): Promise<Answer>;
  validateResource(request: { mode: ResourceMode; type: string; config: Value }): Promise<Answer>;
  upgrade(request: { type: string; stored: RawObject }): Promise<ObjectAnswer>;
  /** Turns an object of another type, perhaps of another provider, into one of `type`. */
  move(request: {
    type: string;
    fromProvider: string;
    fromType: string;
    stored: RawObject;
    private?: PrivateData;
  }): Promise<ObjectAnswer>;
  refresh(request: {
    type: string;
    prior: Value;
    private?: PrivateData;
    identity?: Identity;
    meta?: Value;
  }): Promise<ObjectAnswer>;
  plan(request: ChangeRequest): Promise<ChangeAnswer & { readonly requiresReplace?: readonly Path[] }>;
  apply(request: ChangeRequest): Promise<ChangeAnswer>;
  /** The object type that identifies a resource, with the attributes that an import may omit as optional, if the provider can import it that way. */
  identityType?(type: string): Promise<Type | undefined>;
  import(request: { type: string; id?: string; identity?: Value }): Promise<
    DeferrableAnswer & {
      readonly objects: readonly { type: string; value: Value; private?: PrivateData; identity?: Identity }[];
    }
  >;
  /** Only the built-in provider needs the `address`: a remote state's encryption is chosen by it. */
  read(request: { type: string; config: Value; meta?: Value; address?: string }): Promise<ObjectAnswer>;
  open(request: { type: string; config: Value }): Promise<ObjectAnswer & Renewal>;
  renew(request: { type: string; private?: PrivateData }): Promise<Renewal>;
  /** Closes an ephemeral resource that `open` opened. */
  release(request: { type: string; private?: PrivateData }): Promise<Answer>;
  validateAction?(request: { type: string; config: Value }): Promise<Answer>;
  /** Says whether an action could run with a configuration, which may hold unknowns. */
  planAction?(request: { type: string; config: Value }): Promise<DeferrableAnswer>;
  /** Runs an action, and answers when it has ended. */
  invokeAction?(request: { type: string; config: Value; onProgress: (message: string) => void }): Promise<Answer>;
  validateList?(request: { type: string; config: Value }): Promise<Answer>;
  list?(request: ListRequest): Promise<Answer & { readonly objects: readonly ListedObject[] }>;
  /** Reduces an existing object to what its block should set. Nothing if the provider has no view on that. */
  generateConfig?(request: { type: string; value: Value }): Promise<Answer & { readonly config?: Value }>;
  /** The functions of a configured provider, which may be more than its schema lists. */
  functions?(): Promise<ReadonlyMap<string, FunctionSchema>>;
  call(request: { name: string; arguments: readonly Value[] }): Promise<FunctionAnswer>;
  /** Asks the provider to cut short what it is doing. Calls in flight still answer. */
  stop(): Promise<void>;
  close(): Promise<void>;
}

/** Gives a new, unconfigured provider. A process starts in the background, so this returns at once. */
export type ProviderFactory = () => Provider;

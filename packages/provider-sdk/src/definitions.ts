import type { Attribute, Attributes, Computed, Config, State } from "./attribute.js";

export type Awaitable<T> = T | Promise<T>;

/** Every handler's last argument. A handler fails by throwing. */
export interface Context<Client> {
  /** What the provider's `configure` gave. */
  readonly client: Client;
  /** Aborted when the user interrupts the run. */
  readonly signal: AbortSignal;
  warn(summary: string, detail?: string): void;
}

export interface CreateContext<A extends Attributes, Client> extends Context<Client> {
  /** Says that the object now exists. If `create` throws afterwards, it is kept in the state as tainted. */
  created(computed: Partial<Computed<A>>): void;
}

/** What a handler gives when there are computed attributes; nothing need be given when there are none. */
export type Answer<A extends Attributes> = Awaitable<object extends Computed<A> ? Computed<A> | void : Computed<A>>;

/** A provider's own settings, and how it connects. */
export interface ProviderDefinition<A extends Attributes, Client> {
  /** The arguments of the `provider` block. */
  readonly settings?: A;
  configure?(settings: Config<A>): Awaitable<Client>;
}

/** What an object was before a `moved` block gave it another type. */
export interface MovedFrom {
  /** Such as `registry.opentofu.org/hashicorp/null`. */
  readonly provider: string;
  readonly type: string;
  readonly version: number;
}

/** A managed resource type: its attributes, and the handlers of its objects' lives. */
export interface ResourceDefinition<A extends Attributes, Client> {
  readonly description?: string;
  readonly attributes: A;
  /** Raise it when stored objects need `upgrade`. 0 by default. */
  readonly version?: number;
  create(config: Config<A>, context: CreateContext<A, Client>): Answer<A>;
  /** Gives the attributes as they now are, or null if the object is gone. Those left out keep their values. */
  read(state: State<A>, context: Context<Client>): Awaitable<Partial<State<A>> | null>;
  /** Without it, every change replaces the object. A computed attribute that is left out keeps its value. */
  update?(config: Config<A>, prior: State<A>, context: Context<Client>): Awaitable<Partial<Computed<A>> | void>;
  delete(state: State<A>, context: Context<Client>): Awaitable<unknown>;
  /** Gives enough of an object for `read` to find the rest. */
  import?(id: string, context: Context<Client>): Awaitable<Partial<State<A>>>;
  /** The attributes that together name an object for all its life. With them, it can be imported by `identity`. */
  readonly identity?: readonly (keyof A & string)[];
  /** For a `moved` block from another type: turns its stored object into one of this type, or gives nothing to refuse. */
  move?(stored: Record<string, unknown>, from: MovedFrom): Partial<State<A>> | undefined;
  /** Turns an object that was stored under an earlier `version` into one of today's. */
  upgrade?(stored: Record<string, unknown>, version: number): Partial<State<A>>;
}

/** A data source: its attributes, and how to read them. */
export interface DataSourceDefinition<A extends Attributes, Client> {
  readonly description?: string;
  readonly attributes: A;
  read(config: Config<A>, context: Context<Client>): Answer<A>;
}

export interface Opened<A extends Attributes, Handle> {
  readonly values: Computed<A>;
  /** JSON data by which `renew` and `close` know it. */
  readonly handle?: Handle;
  readonly renewAt?: Date;
}

/** An ephemeral resource type, whose objects last for one run and are stored nowhere. */
export interface EphemeralDefinition<A extends Attributes, Handle, Client> {
  readonly description?: string;
  readonly attributes: A;
  open(config: Config<A>, context: Context<Client>): Awaitable<Opened<A, Handle>>;
  /** Gives when to renew it next, or nothing for never. */
  renew?(handle: Handle, context: Context<Client>): Awaitable<Date | void>;
  close?(handle: Handle, context: Context<Client>): Awaitable<unknown>;
}

/** Something that a configuration can have done, which leaves no object behind. */
export interface ActionDefinition<A extends Attributes, Client> {
  readonly description?: string;
  readonly attributes: A;
  invoke(config: Config<A>, context: Context<Client> & { progress(message: string): void }): Awaitable<unknown>;
}

/** How a query finds the existing objects of a resource type that has an `identity`. */
export interface ListDefinition<A extends Attributes, Client> {
  readonly description?: string;
  /** What a query can filter by. */
  readonly attributes: A;
  /** Gives at least the identity's attributes of each object. It is stopped once a query has enough. */
  list(config: Config<A>, context: Context<Client>): Awaitable<Iterable<object>> | AsyncIterable<object>;
}

/** A function that configurations call as `provider::NAME::FUNCTION`. */
export interface FunctionDefinition<A extends Attributes, T, Rest = unknown> {
  readonly description?: string;
  /** In the order of the call's arguments. An optional one may be given null. */
  readonly parameters: A;
  /** The type of any further arguments. */
  readonly rest?: Attribute<Rest>;
  readonly returns: Attribute<T>;
  /** It must give the same result for the same arguments. */
  run(parameters: Config<A>, rest: Rest[]): Awaitable<NoInfer<T>>;
}

/** All that a provider was given, with the types that mattered only to its author forgotten. */
export interface Definitions {
  readonly provider: ProviderDefinition<Attributes, unknown>;
  readonly managed: ReadonlyMap<string, ResourceDefinition<Attributes, unknown>>;
  readonly data: ReadonlyMap<string, DataSourceDefinition<Attributes, unknown>>;
  readonly ephemeral: ReadonlyMap<string, EphemeralDefinition<Attributes, unknown, unknown>>;
  readonly action: ReadonlyMap<string, ActionDefinition<Attributes, unknown>>;
  readonly list: ReadonlyMap<string, ListDefinition<Attributes, unknown>>;
  readonly functions: ReadonlyMap<string, FunctionDefinition<Attributes, unknown>>;
}

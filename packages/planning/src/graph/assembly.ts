import { NOTHING, type Dependency } from "@yuba/evaluator";
import { GraphBuilder, type Step } from "@yuba/execgraph";

/** A graph being put together: the builder, and the steps that many operations share. */
export class Assembly {
  readonly builder = new GraphBuilder();
  /** The step after which each instance's value is final. */
  readonly finished = new Map<string, Step>();
  readonly #providerAfter: ReadonlyMap<string, Dependency>;
  readonly #providers = new Map<string, { readonly open: Step<"provider">; readonly close: Step }>();
  readonly #uses: (readonly [Dependency, first: Step, last: Step])[] = [];
  readonly #closers = new Map<string, Step>();

  constructor(providerAfter: ReadonlyMap<string, Dependency>) {
    this.#providerAfter = providerAfter;
  }

  /** Adds an operation that talks to a provider. The provider enters the graph with the first, and closes after the last. */
  withProvider<R>(address: string, add: (provider: Step<"provider">) => Step<R>): Step<R> {
    const { builder } = this;
    let provider = this.#providers.get(address);
    if (!provider) {
      const config = builder.add("providerConfig", address);
      const open = builder.add("openProvider", address, { config });
      this.#providers.set(
        address,
        (provider = { open, close: builder.add("closeProvider", address, { provider: open }) }),
      );
      this.uses(this.#providerAfter.get(address), config, provider.close);
    }
    const step = add(provider.open);
    builder.order(step, provider.close);
    return step;
  }

  /** `first` waits for a dependency, and any ephemeral resource in it stays open until `last` has ended. */
  uses(dependency: Dependency | undefined, first: Step, last: Step = first): void {
    if (dependency && dependency !== NOTHING) this.#uses.push([dependency, first, last]);
  }

  closesAfterUsers(address: string, close: Step): void {
    this.#closers.set(address, close);
  }

  /** Turns dependencies into edges, once every instance has its steps. */
  wire(): void {
    const { builder } = this;
    const ready = this.#mirror(
      (address) => this.finished.get(address),
      (member, whole) => builder.order(member, whole),
    );
    for (const [dependency, first] of this.#uses) {
      const step = ready(dependency);
      if (step) builder.order(step, first);
    }
    if (this.#closers.size === 0) return;
    // The same joins the other way round: one has been released when everything that waits for it has.
    const released = this.#mirror(
      (address) => this.#closers.get(address),
      (member, whole) => builder.order(whole, member),
    );
    for (const [dependency, , last] of this.#uses) {
      const step = released(dependency);
      if (step && last.kind !== "join") builder.order(last, step);
    }
  }

  /** Gives each join of dependencies one step, however many things wait for it, without recursing. */
  #mirror(
    stepOf: (address: string) => Step | undefined,
    connect: (member: Step, whole: Step) => void,
  ): (dependency: Dependency) => Step | undefined {
    const joins = new Map<Dependency, Step>();
    const unwired: (readonly [readonly Dependency[], Step])[] = [];
    const find = (dependency: Dependency): Step | undefined => {
      if (dependency.kind === "instance") return stepOf(dependency.address);
      let step = joins.get(dependency);
      if (!step) {
        joins.set(dependency, (step = this.builder.add("join", "")));
        unwired.push([dependency.members, step]);
      }
      return step;
    };
    return (dependency) => {
      const step = find(dependency);
      for (let next = unwired.pop(); next; next = unwired.pop()) {
        for (const member of next[0]) {
          const memberStep = find(member);
          if (memberStep) connect(memberStep, next[1]);
        }
      }
      return step;
    };
  }
}

import { Limiter } from "@yuba/dag";
import { parse } from "@yuba/hcl";

/** What the engines of one run share: parsed files, providers' schemas, and the limits on work at once. */
export class Commons {
  /** The root variables that any of the engines declares. A value for one of them is no mistake in the others. */
  readonly variables = new Set<string>();
  /** The names in `providerParallelism` that some engine has a provider for. The others pass a name over. */
  readonly limitedProviders = new Set<string>();
  readonly #limiters = new Map<string, Limiter>();
  readonly #parsed = new Map<string, ReturnType<typeof parse>>();

  /** The one limiter of a size, for a provider or for all. */
  readonly limiter = (size: number, source = ""): Limiter => {
    const key = `${size} ${source}`;
    return this.#limiters.get(key) ?? this.#limiters.set(key, new Limiter(size)).get(key)!;
  };

  /** Parses a configuration file once for each name and content. */
  readonly parse: typeof parse = (content, name, options) => {
    const key = `${name}\0${Buffer.from(content).toString("latin1")}`;
    return this.#parsed.get(key) ?? this.#parsed.set(key, parse(content, name, options)).get(key)!;
  };
}

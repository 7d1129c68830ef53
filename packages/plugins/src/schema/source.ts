import { DiagnosticError, hasErrors } from "@yuba/diagnostics";
import { readCachedSchema, writeCachedSchema, type SchemaCacheOptions } from "./cache.js";
import { decodeSchema, type DecodedSchema, type RawSchema } from "./decode.js";

/** The one schema of all of a factory's providers: from memory, else from the cache, else from one of them. */
export class SchemaSource {
  readonly #cache: SchemaCacheOptions | undefined;
  #known: DecodedSchema | undefined;
  #fetching: Promise<DecodedSchema> | undefined;

  constructor(cache: SchemaCacheOptions | undefined) {
    this.#cache = cache;
  }

  /** Nothing until `get` has first answered. */
  get known(): DecodedSchema | undefined {
    return this.#known;
  }

  async get(ask: () => Promise<RawSchema>, live: boolean): Promise<DecodedSchema> {
    if (!this.#known && !this.#fetching && !live) {
      const raw = this.#cache && readCachedSchema(this.#cache);
      this.#known = raw && decodeSchema(raw, true);
    }
    if (this.#known && !(live && this.#known.schema.cached)) return this.#known;
    // Another provider's failure, such as being closed meanwhile, says nothing about this one.
    if (this.#fetching) return this.#fetching.catch(() => this.get(ask, live));
    return (this.#fetching = this.#fetch(ask).finally(() => (this.#fetching = undefined)));
  }

  async #fetch(ask: () => Promise<RawSchema>): Promise<DecodedSchema> {
    const raw = await ask();
    const decoded = decodeSchema(raw, false);
    if (hasErrors(decoded.diagnostics)) throw new DiagnosticError(decoded.diagnostics);
    if (this.#cache) writeCachedSchema(this.#cache, raw);
    return (this.#known = decoded);
  }
}

// A file in the cache is one line, "yuba-schema VERSION PROTOCOL SHA256", and then the provider's own answer.
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { RawSchema } from "./decode.js";

/** Where a provider's schema is kept between runs. */
export interface SchemaCacheOptions {
  readonly directory: string;
  /** Identifies the provider's binary, such as by its verified hash. */
  readonly key: string;
}

const VERSION = 1;
const crypto = (): typeof import("node:crypto") => require("node:crypto") as typeof import("node:crypto");
const digest = (content: Uint8Array | string): string => crypto().createHash("sha256").update(content).digest("hex");
const pathOf = ({ directory, key }: SchemaCacheOptions): string => join(directory, `${digest(key)}.schema`);
const firstLine = ({ protocol, bytes }: RawSchema): string => `yuba-schema ${VERSION} ${protocol} ${digest(bytes)}\n`;

/** Nothing if the file is absent, damaged or of another version: then it is made again. */
export function readCachedSchema(cache: SchemaCacheOptions): RawSchema | undefined {
  try {
    const content = readFileSync(pathOf(cache));
    const start = content.indexOf("\n") + 1;
    const line = content.toString("latin1", 0, start);
    const raw: RawSchema = { protocol: line.split(" ")[2] === "5" ? 5 : 6, bytes: content.subarray(start) };
    return line === firstLine(raw) ? raw : undefined;
  } catch {
    return undefined;
  }
}

export function writeCachedSchema(cache: SchemaCacheOptions, raw: RawSchema): void {
  const draft = `${pathOf(cache)}.${crypto().randomUUID()}`;
  try {
    mkdirSync(cache.directory, { recursive: true });
    try {
      writeFileSync(draft, Buffer.concat([Buffer.from(firstLine(raw)), raw.bytes]), { mode: 0o600 });
      renameSync(draft, pathOf(cache));
    } finally {
      rmSync(draft, { force: true });
    }
  } catch {
    // A cache that cannot be written costs only time.
  }
}

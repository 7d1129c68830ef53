import { join } from "node:path";
import { parseProviderSource, type ProviderSource } from "@yuba/addresses";
import { formatVersion, parseConstraints, parseVersion } from "@yuba/config";
import { DiagnosticError, diagnosticsOf, hasErrors, type Result, type SourceRange } from "@yuba/diagnostics";
import { asList, bodyContent, evaluate, parse, quoteString } from "@yuba/hcl";
import type { Block, BodySchema, Expression } from "@yuba/hcl";
import { readText, writeWhole } from "../disk.js";
import { explain, failAs } from "../failure.js";

/** The lock file's entry for one provider. */
export interface Lock {
  readonly version: string;
  readonly constraints?: string;
  /** `h1:` is the hash of a package's files, and `zh:` that of its archive. */
  readonly hashes: readonly string[];
}

/** The whole lock file, by provider. */
export type Locks = ReadonlyMap<ProviderSource, Lock>;

export const LOCK_FILE = ".terraform.lock.hcl";

// The same header as OpenTofu's, so that a team that uses both sees no change in version control.
const HEADER =
  '# This file is maintained automatically by "tofu init".\n# Manual edits may be lost in future updates.\n';

const FILE: BodySchema = { blocks: [{ type: "provider", labels: ["source"] }] };
const ENTRY: BodySchema = {
  attributes: [{ name: "version", required: true }, { name: "constraints" }, { name: "hashes" }],
};

/** Empty if there is no lock file, and also, with errors, if it is damaged. */
export async function readLockFile(directory: string): Promise<Result<Locks>> {
  const locks = new Map<ProviderSource, Lock>();
  try {
    const text = readText(join(directory, LOCK_FILE)) ?? "";
    for (const block of sound(bodyContent(sound(parse(text, LOCK_FILE)), FILE)).blocks) {
      const source = block.labels[0]!;
      if (parseProviderSource(source).value !== source) {
        damaged("A provider must be written as HOST/NAMESPACE/TYPE, in lower case.", block.headerRange);
      }
      if (locks.has(source)) damaged(`${source} is locked twice.`, block.headerRange);
      locks.set(source, readEntry(block));
    }
    return { value: locks, diagnostics: [] };
  } catch (thrown) {
    const about = `${LOCK_FILE} cannot be used until it is mended or restored from version control`;
    return { value: new Map(), diagnostics: explain(thrown, about) };
  }
}

function sound<T>({ value, diagnostics }: Result<T>): T {
  if (hasErrors(diagnostics)) throw new DiagnosticError(diagnostics);
  return value;
}

function damaged(detail: string, range: SourceRange): never {
  return failAs("invalid-input", "Damaged lock file", detail, range);
}

function stringIn(expression: Expression, what: string, valid: (text: string) => unknown): string {
  const value = sound(evaluate(expression));
  return value.kind === "string" && valid(value.value)
    ? value.value
    : damaged(`This must be ${what}.`, expression.range);
}

export function isFullVersion(text: string): boolean {
  const version = parseVersion(text);
  return version !== undefined && formatVersion(version) === text;
}

function readEntry({ body }: Block): Lock {
  const { attributes } = sound(bodyContent(body, ENTRY));
  const [constraints, hashes] = [attributes.get("constraints"), attributes.get("hashes")];
  return {
    version: stringIn(attributes.get("version")!.expression, 'a version such as "1.2.0"', isFullVersion),
    ...(constraints && { constraints: stringIn(constraints.expression, "a version constraint", parseConstraints) }),
    hashes: (hashes ? (asList(hashes.expression) ?? damaged("This must be a list.", hashes.range)) : []).map((hash) =>
      stringIn(hash, 'a hash that starts with its scheme, such as "h1:"', (text) => text.indexOf(":") > 0),
    ),
  };
}

export function makeLock(version: string, constraints: string | undefined, hashes: readonly string[]): Lock {
  return { version, ...(constraints && { constraints }), hashes: [...new Set(hashes)].sort() };
}

/** Constraints are only a note for the reader, so a change in them alone is no change. */
export function sameSelections(a: Locks, b: Locks): boolean {
  const key = (lock?: Lock): string => JSON.stringify(lock && makeLock(lock.version, undefined, lock.hashes));
  return a.size === b.size && [...a].every(([source, lock]) => key(lock) === key(b.get(source)));
}

function formatLocks(locks: Locks): string {
  const order = (source: string): string => source.replaceAll("/", "\0");
  const sources = [...locks.keys()].sort((a, b) => (order(a) < order(b) ? -1 : 1));
  const entries = sources.map((source) => {
    const lock = locks.get(source)!;
    const { version, constraints, hashes } = makeLock(lock.version, lock.constraints, lock.hashes);
    const lines = constraints
      ? [`version     = ${quoteString(version)}`, `constraints = ${quoteString(constraints)}`]
      : [`version = ${quoteString(version)}`];
    if (hashes.length > 0) lines.push("hashes = [", ...hashes.map((hash) => `  ${quoteString(hash)},`), "]");
    return `\nprovider ${quoteString(source)} {\n${lines.map((line) => `  ${line}\n`).join("")}}\n`;
  });
  return HEADER + entries.join("");
}

/** Says whether it wrote: it does not if the selections are the same, or if the file that is there is damaged. */
export async function writeLockFile(directory: string, locks: Locks): Promise<Result<boolean>> {
  const { value: present, diagnostics } = await readLockFile(directory);
  if (hasErrors(diagnostics) || sameSelections(present, locks)) return { value: false, diagnostics };
  try {
    await writeWhole(join(directory, LOCK_FILE), formatLocks(locks));
    return { value: true, diagnostics };
  } catch (thrown) {
    return { value: false, diagnostics: diagnosticsOf(thrown) };
  }
}

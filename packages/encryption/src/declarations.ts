import { didYouMean, error, type Diagnostic, type Result, type SourceRange } from "@yuba/diagnostics";
import { asTraversal, bodyContent, evaluate, overrideBody, parse } from "@yuba/hcl";
import type { Block, Body, BodyContent, BodySchema, Expression, Traversal } from "@yuba/hcl";
import { boolType, convert } from "@yuba/values";
import { concealed, fail } from "./failure.js";
import type { EncryptionOptions } from "./types.js";

/** A `key_provider` or `method` block. */
export interface Declared {
  readonly address: string;
  readonly type: string;
  readonly body: Body;
  readonly range: SourceRange;
}

/** What one kind of file is written with, and what else it may be read with. */
export interface Target {
  readonly method: Expression | undefined;
  readonly fallback: Target | undefined;
  readonly enforced: boolean;
  readonly range: SourceRange;
}

export interface Declarations {
  readonly keyProviders: Map<string, Declared>;
  readonly methods: Map<string, Declared>;
  readonly remotes: Map<string, Target>;
  state?: Target;
  plan?: Target;
  remoteDefault?: Target;
}

const labels = ["type", "name"];
const ENCRYPTION: BodySchema = {
  blocks: [
    { type: "key_provider", labels },
    { type: "method", labels },
    { type: "state" },
    { type: "plan" },
    { type: "remote_state_data_sources" },
  ],
};
const REMOTE: BodySchema = { blocks: [{ type: "default" }, { type: "remote_state_data_source", labels: ["name"] }] };
const TARGET: BodySchema = { attributes: [{ name: "method" }], blocks: [{ type: "fallback" }] };
const ENFORCEABLE: BodySchema = { ...TARGET, attributes: [{ name: "method" }, { name: "enforced" }] };

/** The block, then those of override files, then `TF_ENCRYPTION`, each laid over the last by its labels. */
export function readDeclarations({ block, env }: EncryptionOptions): Result<Declarations> {
  const reader = new Reader();
  for (const { body } of block ? [block, ...block.overrides] : []) reader.add(body);
  const text = env.TF_ENCRYPTION?.trim();
  if (text) {
    const { value, diagnostics } = parse(text, "TF_ENCRYPTION", { syntax: text.startsWith("{") ? "json" : "native" });
    // A syntax error's own words may quote the text.
    const detail = "TF_ENCRYPTION must hold what an encryption block would, in HCL or JSON.";
    if (diagnostics.length === 0) reader.add(value);
    else reader.diagnostics.push(error("Invalid TF_ENCRYPTION", detail, diagnostics[0]!.subject));
  }
  return { value: reader.declarations, diagnostics: reader.diagnostics.map(concealed) };
}

class Reader {
  readonly declarations: Declarations = { keyProviders: new Map(), methods: new Map(), remotes: new Map() };
  readonly diagnostics: Diagnostic[] = [];

  add(body: Body): void {
    const all = this.declarations;
    for (const block of this.#content(body, ENCRYPTION).blocks) {
      if (block.type === "key_provider") declare(all.keyProviders, block);
      else if (block.type === "method") declare(all.methods, block);
      else if (block.type === "state" || block.type === "plan") {
        all[block.type] = this.#target(block, ENFORCEABLE, all[block.type]);
      } else {
        for (const source of this.#content(block.body, REMOTE).blocks) {
          const [name] = source.labels;
          if (name === undefined) all.remoteDefault = this.#target(source, TARGET, all.remoteDefault);
          else all.remotes.set(name, this.#target(source, TARGET, all.remotes.get(name)));
        }
      }
    }
  }

  #content(body: Body, schema: BodySchema): BodyContent {
    const { value, diagnostics } = bodyContent(body, schema);
    this.diagnostics.push(...diagnostics);
    const seen = new Set<string>();
    for (const block of value.blocks) {
      const name = [block.type, ...block.labels].join(".");
      if (seen.has(name))
        this.diagnostics.push(error("Duplicate block", `${name} is declared twice.`, block.headerRange));
      seen.add(name);
    }
    return value;
  }

  /** Once enforced, a target stays so. */
  #target(block: Block, schema: BodySchema, base?: Target): Target {
    const { attributes, blocks } = this.#content(block.body, schema);
    const enforced = attributes.get("enforced");
    return {
      method: attributes.get("method")?.expression ?? base?.method,
      fallback: blocks[0] ? this.#target(blocks[0], TARGET) : base?.fallback,
      enforced: (enforced !== undefined && this.#isTrue(enforced.expression)) || base?.enforced === true,
      range: block.headerRange,
    };
  }

  #isTrue(expression: Expression): boolean {
    const flag = convert(evaluate(expression).value, boolType);
    if (flag.ok && flag.value.kind === "bool") return flag.value.value;
    this.diagnostics.push(error('Invalid "enforced"', "Write true or false here.", expression.range));
    return false;
  }
}

function declare(table: Map<string, Declared>, { type: kind, labels: [type, name], body, headerRange }: Block): void {
  const address = `${kind}.${type}.${name}`;
  const base = table.get(address);
  table.set(address, { address, type: type!, body: base ? overrideBody(base.body, body) : body, range: headerRange });
}

/** The declaration that a reference such as `method.aes_gcm.main` starts with. */
export function lookUp(table: ReadonlyMap<string, Declared>, { root, steps, range }: Traversal): Declared {
  const names = steps
    .slice(0, 2)
    .map((step) => (step.kind === "attribute" ? step.name : step.key.kind === "string" ? step.key.value : "?"));
  const address = [root, ...names].join(".");
  const detail = `The encryption configuration declares no ${address}.${didYouMean(address, table.keys())}`;
  return table.get(address) ?? fail("Undeclared encryption block", detail, range);
}

/** A target's method, then its fallbacks. */
export function methodsOf(first: Target, { methods }: Declarations): Declared[] {
  const found: Declared[] = [];
  for (let target: Target | undefined = first; target; target = target.fallback) {
    const reference = target.method && asTraversal(target.method);
    if (reference?.root !== "method" || reference.steps.length !== 2) {
      const detail = 'Set "method" to a reference such as method.aes_gcm.main, here or in TF_ENCRYPTION.';
      fail("Missing or invalid encryption method", detail, target.method?.range ?? target.range);
    }
    const method = lookUp(methods, reference);
    if (first.enforced && method.type === "unencrypted") {
      fail("Encryption is enforced", `${method.address} cannot be used where "enforced" is true.`, reference.range);
    }
    found.push(method);
  }
  return found;
}

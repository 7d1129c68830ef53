import { DiagnosticError } from "@yuba/diagnostics";
import { createScope, parseTraversal, type Traversal } from "@yuba/hcl";
import { bodyReferences, decodeBody, defineBlock, type BlockDefinition } from "@yuba/providers";
import { fromPlain, isMapping, objectValue, stringType, unmarkDeep, type Value } from "@yuba/values";
import { lookUp, type Declarations, type Declared } from "./declarations.js";
import { fail, orFail } from "./failure.js";
import { awsKmsKeys } from "./keys/aws-kms.js";
import { azureVaultKeys } from "./keys/azure-vault.js";
import { externalKeys } from "./keys/external.js";
import { gcpKmsKeys } from "./keys/gcp-kms.js";
import { openBaoKeys } from "./keys/openbao.js";
import { pbkdf2Keys } from "./keys/pbkdf2.js";
import { aesGcm } from "./methods/aes-gcm.js";
import { externalMethod } from "./methods/external.js";
import { parseOrNothing, plainArgument } from "./parts.js";
import type { KeyProviderType, MethodType, Transform } from "./parts.js";
import type { EncryptionOptions } from "./types.js";

/** What each key provider stores beside the data, as base64 JSON, under its address or alias. */
export type Metadata = ReadonlyMap<string, string>;

const METHODS: ReadonlyMap<string, MethodType> = new Map([
  ["aes_gcm", aesGcm],
  ["external", externalMethod],
]);
const ALIAS = "encrypted_metadata_alias";

/** One walk from a method through the key providers that it needs. */
interface Walk {
  /** Set when decrypting. */
  readonly stored?: Metadata;
  /** By the name that it is stored under. */
  readonly written: Map<string, { readonly by: Declared; readonly meta: string }>;
  readonly trail: readonly Declared[];
}

/** Turns declarations into methods with their keys. No key is derived or fetched twice. */
export class Keyring {
  readonly #declarations: Declarations;
  readonly #options: EncryptionOptions;
  readonly #types: ReadonlyMap<string, KeyProviderType>;
  readonly #created = new Map<Declared, { key: Buffer; meta: unknown }>();

  constructor(declarations: Declarations, options: EncryptionOptions) {
    this.#declarations = declarations;
    this.#options = options;
    this.#types = new Map([
      ["pbkdf2", pbkdf2Keys],
      ["aws_kms", awsKmsKeys(options)],
      ["gcp_kms", gcpKmsKeys(options)],
      ["azure_vault", azureVaultKeys(options)],
      ["openbao", openBaoKeys],
      ["external", externalKeys],
    ]);
  }

  async encrypter(method: Declared): Promise<{ encrypt: Transform; meta: Metadata }> {
    const [type, walk] = [typeOf(method, METHODS), { written: new Map(), trail: [] } as Walk];
    const config = await this.#decode(method, type.schema, walk);
    const encrypt = await blaming(method, () => type.encrypter(config, this.#options));
    return { encrypt, meta: new Map(Array.from(walk.written, ([name, { meta }]) => [name, meta])) };
  }

  async decrypter(method: Declared, stored: Metadata): Promise<Transform> {
    const type = typeOf(method, METHODS);
    const config = await this.#decode(method, type.schema, { stored, written: new Map(), trail: [] });
    return blaming(method, () => type.decrypter(config, this.#options));
  }

  async #decode({ address, body, range }: Declared, definition: BlockDefinition, walk: Walk): Promise<Value> {
    const { early } = this.#options;
    const schema = defineBlock(definition);
    const { references } = bodyReferences(body, schema);
    const isKey = ({ root }: Traversal): boolean => root === "key_provider";
    orFail({
      value: undefined,
      diagnostics: early.check(
        references.filter((item) => !isKey(item)),
        address,
      ),
    });

    const byType: Record<string, Map<string, Value>> = Object.create(null) as Record<string, Map<string, Value>>;
    for (const reference of references.filter(isKey)) {
      const provider = lookUp(this.#declarations.keyProviders, reference);
      (byType[provider.type] ??= new Map()).set(provider.address.split(".")[2]!, await this.#keys(provider, walk));
    }
    const keys = objectValue(Object.entries(byType).map(([type, named]) => [type, objectValue(named)]));
    const scope = createScope({ parent: early.scope, variables: { key_provider: keys }, secret: true });
    const config = unmarkDeep(orFail(decodeBody(body, schema, scope)));
    if (!isMapping(config) || !config.whollyKnown)
      fail("Value not known early", `${address} needs values that are known before planning.`, range);

    // JSON syntax may write a reference as a plain string.
    const entries = new Map(config.entries);
    for (const name of ["keys", "chain"]) {
      const text = entries.get(name);
      if (text?.kind !== "string" || !/^key_provider\.[\w-]+\.[\w-]+$/.test(text.value)) continue;
      const reference = parseTraversal(text.value, address).value;
      if (reference)
        entries.set(name, await this.#keys(lookUp(this.#declarations.keyProviders, { ...reference, range }), walk));
    }
    return objectValue(entries);
  }

  /** Only one direction's key is ever got, and it stands for both. */
  async #keys(provider: Declared, walk: Walk): Promise<Value> {
    const { address, range } = provider;
    const trail = [...walk.trail, provider];
    if (walk.trail.includes(provider)) {
      fail("Circular key providers", `Break this cycle: ${trail.map((item) => item.address).join(" -> ")}.`, range);
    }
    const type = typeOf(provider, this.#types);
    const schema = { ...type.schema, attributes: { ...type.schema.attributes, [ALIAS]: stringType } };
    const config = await this.#decode(provider, schema, { ...walk, trail });
    const name = plainArgument<string>(config, ALIAS) || address;
    const key = await blaming(provider, async () => {
      if (walk.stored) {
        const stored = walk.stored.get(name);
        const meta = stored === undefined ? undefined : parseOrNothing(Buffer.from(stored, "base64"));
        const recovered = await type.recover(config, meta, this.#options);
        if (recovered) return recovered;
        const others = [...walk.stored.keys()].join(", ") || "none";
        throw new Error(
          `it has no key for this data, whose key providers are: ${others}. If one was renamed, set ${ALIAS}`,
        );
      }
      const created = this.#created.get(provider) ?? (await type.create(config, this.#options));
      this.#created.set(provider, created);
      const other = walk.written.get(name)?.by ?? provider;
      if (other !== provider)
        throw new Error(`it shares the name "${name}" with ${other.address}; change its ${ALIAS}`);
      walk.written.set(name, { by: provider, meta: Buffer.from(JSON.stringify(created.meta)).toString("base64") });
      return created.key;
    });
    return fromPlain({ encryption_key: [...key], decryption_key: [...key] });
  }
}

function typeOf<T>({ address, type, range }: Declared, types: ReadonlyMap<string, T>): T {
  const kind = address.startsWith("method.") ? "method" : "key provider";
  const names = [...types.keys(), ...(kind === "method" ? ["unencrypted"] : [])].join(", ");
  return (
    types.get(type) ??
    fail(`Unsupported ${kind}`, `Yuba does not support the "${type}" ${kind}. It has: ${names}.`, range, "unsupported")
  );
}

export async function blaming<T>({ address, range }: Declared, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    if (cause instanceof DiagnosticError) throw cause;
    return fail(
      "Encryption error",
      `${address}: ${(cause as Error).message.replace(/\.?\s*$/, "")}.`,
      range,
      "encryption-failed",
    );
  }
}

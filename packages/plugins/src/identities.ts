import { DiagnosticError, error, hasErrors } from "@yuba/diagnostics";
import type { Identity, RawObject } from "@yuba/providers";
import { convert, decodeUntypedJson, objectType, withoutOptional, type Type, type Value } from "@yuba/values";
import { isUnsupported, type Client } from "./client.js";
import { decodeType } from "./schema/decode.js";
import { packStored, packValue, unpackDiagnostics, unpackValue } from "./wire/convert.js";
import type { IDENTITY } from "./wire/methods.js";
import type { Data } from "./wire/protobuf.js";

type Packed = Data<typeof IDENTITY>;

interface IdentitySchema {
  readonly version: number;
  /** What an import may leave out is optional. */
  readonly type: Type;
}

/** One provider's resource identities. Their schemas are asked for only once there is an identity to send or to read. */
export class Identities {
  readonly #client: Client;
  #schemas: Promise<ReadonlyMap<string, IdentitySchema>> | undefined;

  constructor(client: Client) {
    this.#client = client;
  }

  async schemaOf(type: string): Promise<IdentitySchema | undefined> {
    return (await (this.#schemas ??= this.#load())).get(type);
  }

  /** Nothing for a type that has no identity, or has lost it. */
  async pack(type: string, identity: Value): Promise<Packed | undefined> {
    const schema = await this.schemaOf(type);
    const typed = schema && convert(identity, schema.type);
    return typed?.ok ? { value: packValue(typed.value, withoutOptional(schema!.type)) } : undefined;
  }

  async unpack(type: string, { value: packed }: Packed): Promise<Identity | undefined> {
    const schema = packed && (await this.schemaOf(type));
    const value = schema && unpackValue(packed, withoutOptional(schema.type));
    return value && value.kind !== "null" ? { version: schema.version, value } : undefined;
  }

  async upgrade(type: string, { version, json }: NonNullable<RawObject["identity"]>): Promise<Identity | undefined> {
    const schema = await this.schemaOf(type);
    if (version > (schema?.version ?? 0)) {
      const detail = `A newer version of ${this.#client.name} than the one selected wrote this object's identity. Upgrade the provider to work with it.`;
      throw new DiagnosticError(error("Identity is newer than its provider", detail));
    }
    if (!schema || version === schema.version) return { version, value: decodeUntypedJson(json) };
    const stored = packStored({ version, json });
    const response = await this.#client.call("UpgradeResourceIdentity", { type, version, stored });
    const diagnostics = unpackDiagnostics(response.diagnostics);
    if (hasErrors(diagnostics)) throw new DiagnosticError(diagnostics);
    return response.identity && this.unpack(type, response.identity);
  }

  async #load(): Promise<ReadonlyMap<string, IdentitySchema>> {
    await this.#client.schema();
    const { schemas = [] } = await this.#client.call("GetResourceIdentitySchemas", {}).catch((cause: unknown) => {
      if (isUnsupported(cause)) return { schemas: [] };
      throw cause;
    });
    return new Map(
      schemas.map(({ name = "", schema: { version = 0, attributes = [] } = {} }) => {
        const types = attributes.map(({ name = "", type }) => [name, decodeType(type)] as const);
        const optional = attributes.flatMap(({ name = "", required }) => (required ? [] : name));
        return [name, { version, type: objectType(types, optional) }];
      }),
    );
  }
}

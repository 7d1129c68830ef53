import type { ServiceError } from "@grpc/grpc-js";
import { DiagnosticError, errorOf, type Diagnostic } from "@yuba/diagnostics";
import type { ProviderSchema } from "@yuba/providers";
import { isDisconnection, UNIMPLEMENTED, type Channel } from "./channel.js";
import type { CallWrapper } from "./call-wrapper.js";
import type { Connection } from "./connection.js";
import type { RawSchema } from "./schema/decode.js";
import type { SchemaSource } from "./schema/source.js";
import { methodPath, METHODS, type Method, type Request, type Response } from "./wire/methods.js";
import { decode, encode, type Data, type Message } from "./wire/protobuf.js";

const UNSUPPORTED = "provider-call-unsupported";

type Carrier<T> = (channel: Channel, path: string, request: Buffer) => Promise<T>;

const unary: Carrier<Buffer> = (channel, path, request) => channel.call(path, request);

export function isUnsupported(cause: unknown): boolean {
  return cause instanceof DiagnosticError && cause.diagnostics[0]?.code === UNSUPPORTED;
}

/** Typed calls to one provider. Each rejects with a `DiagnosticError` that names it. */
export class Client {
  readonly name: string;
  readonly connection: Connection;
  readonly #schemas: SchemaSource;
  readonly #onCall: CallWrapper | undefined;
  #asking: Promise<RawSchema> | undefined;
  #asked: Promise<unknown> | undefined;

  constructor(name: string, connection: Connection, schemas: SchemaSource, onCall: CallWrapper | undefined) {
    this.name = name;
    this.connection = connection;
    this.#schemas = schemas;
    this.#onCall = onCall;
  }

  async schema(live = false): Promise<ProviderSchema> {
    return (await this.#schemas.get(() => this.#askForSchema(), live)).schema;
  }

  call<M extends Method>(method: M, request: Request<M>): Promise<Response<M>> {
    return this.#exchange(method, request, unary).then(
      (answer) => decode(METHODS[method].response as Message, answer) as Response<M>,
    );
  }

  /** For a method that answers many times. It is cut short once `take` answers false. */
  stream<M extends Method>(method: M, request: Request<M>, take: (response: Response<M>) => boolean): Promise<void> {
    return this.#exchange(method, request, (channel, path, bytes) =>
      channel.stream(path, bytes, (answer) => take(decode(METHODS[method].response as Message, answer) as Response<M>)),
    );
  }

  /** Any failure of a call, or of encoding for it or decoding after it. */
  explain(cause: unknown): readonly Diagnostic[] {
    if (cause instanceof DiagnosticError) return cause.diagnostics;
    const detail = `A value or message could not pass between Yuba and the provider ${this.name}: ${(cause as Error).message}.`;
    return [errorOf("provider-failed", "Invalid exchange with a provider", detail)];
  }

  #askForSchema(): Promise<RawSchema> {
    if (this.#asking) return this.#asking;
    const asking = this.#send("GetProviderSchema", Buffer.alloc(0), unary).then(async (bytes) => {
      // The answer may be megabytes, and is kept only by whoever wanted it.
      this.#asking = undefined;
      return { protocol: (await this.connection.link()).protocol, bytes };
    });
    this.#asked = asking.then(() => {});
    this.#asked.catch(() => {});
    return (this.#asking = asking);
  }

  async #exchange<M extends Method, T>(method: M, request: Request<M>, carry: Carrier<T>): Promise<T> {
    if (this.#schemas.known?.mustAsk && method !== "StopProvider") await (this.#asked ?? this.#askForSchema());
    return this.#send(method, encode(METHODS[method].request as Message, request as Data<Message>), carry);
  }

  async #send<T>(method: Method, request: Buffer, carry: Carrier<T>): Promise<T> {
    const { channel, protocol } = await this.connection.link();
    const run = (): Promise<T> => carry(channel, methodPath(protocol, method), request);
    try {
      return await (this.#onCall ? this.#onCall(method, run) : run());
    } catch (cause) {
      throw new DiagnosticError(await this.#failure(method, cause as ServiceError));
    }
  }

  async #failure(method: Method, cause: ServiceError): Promise<Diagnostic> {
    if (cause.code === UNIMPLEMENTED) {
      const detail = `The provider ${this.name} does not support ${method}. A newer version of it may.`;
      return errorOf(UNSUPPORTED, "Unsupported provider call", detail);
    }
    const ending = isDisconnection(cause) ? await this.connection.exitReport() : undefined;
    return ending
      ? errorOf(
          "provider-failed",
          "Provider stopped unexpectedly",
          `The provider ${this.name} did not answer ${method}: ${ending}`,
        )
      : errorOf(
          "provider-failed",
          "Provider call failed",
          `${method} failed in the provider ${this.name}: ${cause.details ?? cause.message}`,
        );
  }
}

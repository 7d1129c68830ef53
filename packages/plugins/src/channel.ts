import type * as Grpc from "@grpc/grpc-js";
import { DirectCaller } from "./direct-call.js";
import type { Endpoint } from "./process/handshake.js";
import type { Certificate } from "./wire/certificate.js";
import { OUTPUT, OUTPUT_PATH } from "./wire/methods.js";
import { decode } from "./wire/protobuf.js";

export const loadGrpc = (): typeof Grpc => require("@grpc/grpc-js") as typeof Grpc;

export const UNIMPLEMENTED = 12;
const [CANCELLED, INTERNAL, UNAVAILABLE] = [1, 13, 14];

/** Whether a failed call may mean that the provider is gone. */
export function isDisconnection({ code }: Partial<Grpc.ServiceError>): boolean {
  return code === UNAVAILABLE || code === CANCELLED || code === INTERNAL;
}

const HOST = "localhost";

const OPTIONS: Grpc.ChannelOptions = {
  "grpc.max_receive_message_length": -1,
  "grpc.max_send_message_length": -1,
  // A change must never be asked for twice.
  "grpc.enable_retries": 0,
  "grpc.enable_channelz": 0,
  "grpc.enable_http_proxy": 0,
  "grpc.use_local_subchannel_pool": 1,
  "grpc.service_config_disable_resolution": 1,
  "grpc.default_authority": HOST,
  "grpc.ssl_target_name_override": HOST,
  // The channel does not see direct calls, and would take one that lasts half an hour for idleness.
  "grpc.client_idle_timeout_ms": 2 ** 31 - 1,
};

export const asIs = (bytes: Buffer): Buffer => bytes;

function mutualTls(trusted: string, { privateKey, certificate }: Certificate): Grpc.ChannelCredentials {
  return loadGrpc().credentials.createSsl(Buffer.from(trusted), Buffer.from(privateKey), Buffer.from(certificate));
}

let prepared = false;

/** The first credentials are slow to make, as gRPC loads and Node.js reads its root certificates. This gets that done. */
export function prepareToConnect(own: Certificate): void {
  if (!prepared) mutualTls(own.certificate, own);
  prepared = true;
}

/** A gRPC connection that carries bytes. */
export class Channel {
  readonly #client: Grpc.Client;
  readonly #direct: DirectCaller;
  #output: Grpc.ClientReadableStream<Buffer> | undefined;

  constructor({ network, address, certificate }: Endpoint, own?: Certificate) {
    const grpc = loadGrpc();
    const target = network === "unix" ? `unix:${address}` : address;
    const credentials = certificate && own ? mutualTls(certificate, own) : grpc.credentials.createInsecure();
    this.#client = new grpc.Client(target, credentials, OPTIONS);
    this.#direct = new DirectCaller(this.#client.getChannel(), new grpc.Metadata(), HOST);
  }

  /** Calls back when the first attempt to connect has ended, either way. */
  whenTried(callback: () => void): void {
    const { connectivityState } = loadGrpc();
    const channel = this.#client.getChannel();
    const state = channel.getConnectivityState(true);
    if (state !== connectivityState.IDLE && state !== connectivityState.CONNECTING) return callback();
    channel.watchConnectivityState(state, Infinity, () => this.whenTried(callback));
  }

  /** A Go plugin sends what it prints through this call, and blocks if nobody takes it. */
  drainOutput(sink: (chunk: Uint8Array) => void): void {
    this.#output = this.#client.makeServerStreamRequest(OUTPUT_PATH, asIs, asIs, Buffer.alloc(0));
    this.#output.on("data", (bytes: Buffer) => sink(decode(OUTPUT, bytes).data ?? Buffer.alloc(0)));
    this.#output.on("error", () => {});
  }

  call(path: string, request: Buffer): Promise<Buffer> {
    // The client waits for a connection that is not up yet, or says why there is none.
    return (
      this.#direct.call(path, request) ??
      new Promise((resolve, reject) => {
        this.#client.makeUnaryRequest(path, asIs, asIs, request, (failure, answer) => {
          if (failure) reject(failure);
          else resolve(answer!);
        });
      })
    );
  }

  /** Hands over each answer as it comes, until there are no more or `take` answers false. */
  async stream(path: string, request: Buffer, take: (answer: Buffer) => boolean): Promise<void> {
    const call = this.#client.makeServerStreamRequest(path, asIs, asIs, request);
    // Cancelling is an error too, which comes once nobody listens.
    call.on("error", () => {});
    try {
      for await (const answer of call) if (!take(answer as Buffer)) break;
    } finally {
      call.cancel();
    }
  }

  close(): void {
    this.#output?.cancel();
    this.#client.close();
  }
}

// grpc-js takes each call through interceptors, name resolution, load balancing and compression. A provider has one
// connection and needs none of them, and they are a third of a call's cost. This starts the call on that connection.
import type * as Grpc from "@grpc/grpc-js";

type Subchannel = ReturnType<Grpc.experimental.SubchannelInterface["getRealSubchannel"]>;

/** Not part of grpc-js's public interface, which is why this package takes only patch releases of it. */
interface ChannelInside {
  readonly internalChannel?: {
    doPick?(metadata: Grpc.Metadata, information: object): Grpc.experimental.PickResult;
  };
}

/** A message is preceded by a byte that says whether it is compressed, and by its length. */
const PREFIX = 5;
const [OK, INTERNAL, READY] = [0, 13, 2];

function framed(message: Buffer): Buffer {
  const bytes = Buffer.allocUnsafe(PREFIX + message.length);
  bytes[0] = 0;
  bytes.writeUInt32BE(message.length, 1);
  message.copy(bytes, PREFIX);
  return bytes;
}

export class DirectCaller {
  readonly #channel: ChannelInside;
  readonly #metadata: Grpc.Metadata;
  readonly #authority: string;
  #subchannel: Subchannel | undefined;

  constructor(channel: Grpc.ChannelInterface, metadata: Grpc.Metadata, authority: string) {
    this.#channel = channel as ChannelInside;
    this.#metadata = metadata;
    this.#authority = authority;
  }

  /** Sends nothing, and gives nothing, unless the connection is up. */
  call(path: string, request: Buffer): Promise<Buffer> | undefined {
    const subchannel = this.#connected();
    return subchannel && new Promise((resolve, reject) => this.#start(subchannel, path, request, resolve, reject));
  }

  #connected(): Subchannel | undefined {
    if (this.#subchannel?.getConnectivityState() === READY) return this.#subchannel;
    this.#subchannel = this.#channel.internalChannel?.doPick?.(this.#metadata, {}).subchannel?.getRealSubchannel();
    return this.#subchannel?.getConnectivityState() === READY ? this.#subchannel : undefined;
  }

  #start(
    subchannel: Subchannel,
    path: string,
    request: Buffer,
    resolve: (answer: Buffer) => void,
    reject: (failure: Error) => void,
  ): void {
    const fail = (code: number, details: string): void => reject(Object.assign(new Error(details), { code, details }));
    const answers: Buffer[] = [];
    try {
      const call = subchannel.createCall(this.#metadata, this.#authority, path, {
        onReceiveMetadata() {},
        onReceiveMessage(message: Buffer) {
          answers.push(message);
          call.startRead();
        },
        onReceiveStatus({ code, details }) {
          if (code !== OK) fail(code, details);
          else if (answers.length === 1 && answers[0]![0] === 0) resolve(answers[0]!.subarray(PREFIX));
          else fail(INTERNAL, "the answer is not one uncompressed message");
        },
      });
      call.sendMessageWithContext({}, framed(request));
      call.halfClose();
      call.startRead();
    } catch (cause) {
      fail(INTERNAL, (cause as Error).message);
    }
  }
}

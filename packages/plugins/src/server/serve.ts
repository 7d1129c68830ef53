import { rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { handleServerStreamingCall, handleUnaryCall, Server } from "@grpc/grpc-js";
import type { Provider } from "@yuba/providers";
import { asIs, loadGrpc } from "../channel.js";
import { encodeSchema } from "../schema/encode.js";
import { createCertificate } from "../wire/certificate.js";
import { MAGIC_COOKIE, methodPath, METHODS, SHUTDOWN_PATH, type Method, type Protocol } from "../wire/methods.js";
import { decode, encode } from "../wire/protobuf.js";
import { handlersFor } from "./handlers.js";

/** What a plugin needs of its process. Node.js's `process` is one. */
export interface PluginHost {
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly pid: number;
  readonly platform: string;
  readonly stdout: { write(text: string): unknown };
  readonly stderr: { write(text: string): unknown };
  on(signal: "SIGINT", listener: () => void): unknown;
  exit(code: number): void;
}

/** How `servePlugin` presents a provider. */
export interface ServeOptions {
  /** 6 by default. Protocol 5 has no nested attributes. */
  readonly protocol?: 5 | 6;
  /** Each process must be asked for its schema, even by a client that has it cached. */
  readonly mustAskForSchema?: boolean;
}

function refusal({ env }: PluginHost, protocol: Protocol): string | undefined {
  if (env.TF_PLUGIN_MAGIC_COOKIE !== MAGIC_COOKIE.TF_PLUGIN_MAGIC_COOKIE) {
    return "This is a provider plugin. Yuba or OpenTofu starts it when a configuration needs it.";
  }
  const offered = env.PLUGIN_PROTOCOL_VERSIONS?.split(",").map(Number) ?? [protocol];
  return offered.includes(protocol) ? undefined : `This provider speaks only plugin protocol ${protocol}.`;
}

function register(server: Server, path: string, respond: (request: Buffer) => Promise<Buffer>): void {
  const handler: handleUnaryCall<Buffer, Buffer> = ({ request }, reply) => {
    respond(request).then((response) => reply(null, response), reply);
  };
  server.register(path, handler, asIs, asIs, "unary");
}

function registerStream(
  server: Server,
  path: string,
  respond: (request: Buffer, send: (answer: Buffer) => void) => Promise<void>,
): void {
  const handler: handleServerStreamingCall<Buffer, Buffer> = (call) => {
    respond(call.request, (answer) => call.write(answer)).then(
      () => call.end(),
      (thrown: unknown) => call.emit("error", thrown),
    );
  };
  server.register(path, handler, asIs, asIs, "serverStream");
}

/** Makes this process a plugin that answers with `provider`, until its client ends it. Given the client's certificate, it accepts no one else. */
export async function servePlugin(
  provider: Provider,
  host: PluginHost,
  { protocol = 6, mustAskForSchema = false }: ServeOptions = {},
): Promise<void> {
  const { env } = host;
  const problem = refusal(host, protocol);
  if (problem) {
    host.stderr.write(`${problem}\n`);
    return host.exit(1);
  }
  // The terminal's Ctrl-C reaches plugins too, but the client decides when they stop.
  host.on("SIGINT", () => {});

  const socket =
    host.platform === "win32"
      ? undefined
      : join(env.PLUGIN_UNIX_SOCKET_DIR ?? env.TMPDIR ?? tmpdir(), `plugin${host.pid}`);
  const removeSocket = (): void => {
    if (socket) rmSync(socket, { force: true });
  };
  const { Server, ServerCredentials } = loadGrpc();
  const server = new Server({ "grpc.max_receive_message_length": -1, "grpc.enable_channelz": 0 });
  for (const [method, handler] of Object.entries(handlersFor(provider, await provider.schema()))) {
    const [messages, path] = [METHODS[method as Method], methodPath(protocol, method as Method)];
    const pack = (answer: unknown): Buffer => encode(messages.response, answer as never);
    const ask = (bytes: Buffer, send?: (answer: Buffer) => void): Promise<unknown> =>
      handler(decode(messages.request, bytes) as never, (answer: unknown) => send?.(pack(answer)));
    if (!("streams" in messages)) register(server, path, (bytes) => ask(bytes).then(pack));
    else
      registerStream(server, path, async (bytes, send) => {
        const last = await ask(bytes, send);
        if (last) send(pack(last));
      });
  }
  register(server, methodPath(protocol, "GetProviderSchema"), async () =>
    encodeSchema(await provider.schema({ live: true }), protocol, mustAskForSchema),
  );
  register(server, SHUTDOWN_PATH, async () => {
    await provider.close();
    removeSocket();
    host.exit(0);
    return Buffer.alloc(0);
  });

  const own = env.PLUGIN_CLIENT_CERT ? createCertificate() : undefined;
  const credentials = own
    ? ServerCredentials.createSsl(
        Buffer.from(env.PLUGIN_CLIENT_CERT!),
        [{ private_key: Buffer.from(own.privateKey), cert_chain: Buffer.from(own.certificate) }],
        true,
      )
    : ServerCredentials.createInsecure();
  removeSocket();
  const port = await new Promise<number>((resolve, reject) =>
    server.bindAsync(socket ? `unix:${socket}` : "127.0.0.1:0", credentials, (failure, bound) =>
      failure ? reject(failure) : resolve(bound),
    ),
  );
  host.stdout.write(
    `1|${protocol}|${socket ? `unix|${socket}` : `tcp|127.0.0.1:${port}`}|grpc|${own?.handshakeField ?? ""}\n`,
  );
}

import { rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Server, ServerCredentials, type handleUnaryCall } from "@grpc/grpc-js";
import { wire, type WireMethod } from "@yuba/plugins";
import type { Provider, ProviderSchema } from "@yuba/providers";
import type { PluginHost } from "./builder.js";
import { handlersFor } from "./protocol.js";

const PROTOCOL = 6;
const asIs = (bytes: Buffer): Buffer => bytes;

function refusal({ env }: PluginHost): string | undefined {
  if (env.TF_PLUGIN_MAGIC_COOKIE !== wire.magicCookie.TF_PLUGIN_MAGIC_COOKIE) {
    return "This is a provider plugin. Yuba or OpenTofu starts it when a configuration needs it.";
  }
  const offered = env.PLUGIN_PROTOCOL_VERSIONS?.split(",") ?? [String(PROTOCOL)];
  return offered.includes(String(PROTOCOL)) ? undefined : `This provider speaks only plugin protocol ${PROTOCOL}.`;
}

function register(server: Server, provider: Provider, schema: ProviderSchema, shutDown: () => void): void {
  const answer = (path: string, respond: (request: Buffer) => Promise<Buffer>): void => {
    const handler: handleUnaryCall<Buffer, Buffer> = ({ request }, reply) => {
      respond(request).then((response) => reply(null, response), reply);
    };
    server.register(path, handler, asIs, asIs, "unary");
  };
  for (const [method, handler] of Object.entries(handlersFor(provider, schema))) {
    const { request, response } = wire.methods[method as WireMethod];
    answer(wire.methodPath(PROTOCOL, method as WireMethod), async (bytes) =>
      wire.encode(response, (await handler(wire.decode(request, bytes) as never)) as never),
    );
  }
  answer(wire.methodPath(PROTOCOL, "GetProviderSchema"), async () => wire.encodeSchema(schema, PROTOCOL));
  answer(wire.shutdownPath, async () => {
    shutDown();
    return Buffer.alloc(0);
  });
}

/** Listens, and announces where on standard output. With the client's certificate it accepts no one else. */
export async function serve(provider: Provider, schema: ProviderSchema, host: PluginHost): Promise<void> {
  const { env } = host;
  const problem = refusal(host);
  if (problem) {
    host.stderr.write(`${problem}\n`);
    return host.exit(1);
  }
  // The terminal's Ctrl-C reaches plugins too, but the client decides when they stop.
  host.on("SIGINT", () => {});

  const socket =
    host.platform === "win32" ? undefined : join(env.PLUGIN_UNIX_SOCKET_DIR ?? tmpdir(), `plugin${host.pid}`);
  const removeSocket = (): void => void (socket && rmSync(socket, { force: true }));
  const server = new Server({ "grpc.max_receive_message_length": -1, "grpc.enable_channelz": 0 });
  register(server, provider, schema, () => {
    removeSocket();
    host.exit(0);
  });

  const own = env.PLUGIN_CLIENT_CERT ? wire.createCertificate() : undefined;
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
    `1|${PROTOCOL}|${socket ? `unix|${socket}` : `tcp|127.0.0.1:${port}`}|grpc|${own?.handshakeField ?? ""}\n`,
  );
}

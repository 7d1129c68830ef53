import { join } from "node:path";
import { Server, ServerCredentials, type handleUnaryCall } from "@grpc/grpc-js";
import { wire, type WireMethod } from "@yuba/plugins";
import { handlers, log } from "./handlers.js";
import { schema } from "./schema.js";

const { env } = process;
const protocol = env.TEST_PROVIDER_PROTOCOL === "5" ? 5 : 6;
const server = new Server({ "grpc.max_receive_message_length": -1 });
const asIs = (bytes: Buffer): Buffer => bytes;

function serve(path: string, answer: (request: Buffer) => Promise<Buffer>): void {
  const handler: handleUnaryCall<Buffer, Buffer> = ({ request }, reply) => {
    answer(request).then((response) => reply(null, response), reply);
  };
  server.register(path, handler, asIs, asIs, "unary");
}

for (const [method, handler] of Object.entries(handlers)) {
  const { request, response } = wire.methods[method as WireMethod];
  serve(wire.methodPath(protocol, method as WireMethod), async (bytes) => {
    const answer: unknown = handler(wire.decode(request, bytes) as never);
    return wire.encode(response, (await answer) as never);
  });
}
serve(wire.methodPath(protocol, "GetProviderSchema"), async () => {
  log("schema");
  return wire.encodeSchema(schema, protocol, { mustAsk: Boolean(env.TEST_PROVIDER_MUST_ASK) });
});
serve(wire.shutdownPath, async () => process.exit(0));

if (env.TF_PLUGIN_MAGIC_COOKIE !== wire.magicCookie.TF_PLUGIN_MAGIC_COOKIE) {
  console.error("This is a plugin, which Yuba starts by itself.");
  process.exit(1);
}
if (env.TF_LOG_PROVIDER_TEST !== "off") console.error(`[DEBUG] started as process ${process.pid}`);

// With no client's certificate it serves in the clear, as a provider does that waits to be reattached.
const own = env.PLUGIN_CLIENT_CERT ? wire.createCertificate() : undefined;
const pair = own && { private_key: Buffer.from(own.privateKey), cert_chain: Buffer.from(own.certificate) };
const credentials = pair
  ? ServerCredentials.createSsl(Buffer.from(env.PLUGIN_CLIENT_CERT!), [pair], true)
  : ServerCredentials.createInsecure();
const socket = join(env.PLUGIN_UNIX_SOCKET_DIR ?? env.TMPDIR ?? "/tmp", `plugin${process.pid}`);
server.bindAsync(`unix:${socket}`, credentials, (failure) => {
  if (failure) throw failure;
  console.log(`1|${protocol}|unix|${socket}|grpc|${own?.handshakeField ?? ""}`);
});

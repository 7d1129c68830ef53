import { promisify } from "node:util";
import { Client, credentials, Metadata, Server, ServerCredentials, status } from "@grpc/grpc-js";
import { DirectCaller } from "../src/direct-call.js";

const asIs = (bytes) => bytes;
let server;
let client;
let caller;

beforeEach(async () => {
  server = new Server();
  server.register("/test/Echo", ({ request }, answer) => answer(null, request), asIs, asIs, "unary");
  server.register("/test/Refuse", (_, answer) => answer({ code: status.ABORTED, details: "no" }), asIs, asIs, "unary");
  server.register("/test/Nothing", (call) => call.end(), asIs, asIs, "serverStream");
  server.register("/test/Die", () => server.forceShutdown(), asIs, asIs, "unary");
  const port = await promisify(server.bindAsync).call(server, "127.0.0.1:0", ServerCredentials.createInsecure());
  client = new Client(`127.0.0.1:${port}`, credentials.createInsecure(), { "grpc.enable_http_proxy": 0 });
  caller = new DirectCaller(client.getChannel(), new Metadata(), "localhost");
});

afterEach(() => {
  client.close();
  server.forceShutdown();
});

const connect = () => promisify(client.waitForReady).call(client, Infinity);

test("it declines until the connection is up", () => {
  expect(caller.call("/test/Echo", Buffer.alloc(0))).toBeUndefined();
});

// This fails if a release of grpc-js takes away the way to the connection.
test.each([0, 3, 1_000_000])("it carries a message of %i bytes both ways", async (length) => {
  await connect();
  const message = Buffer.alloc(length, "abc");
  expect((await caller.call("/test/Echo", message)).equals(message)).toBe(true);
});

test.each([
  ["Refuse", { code: status.ABORTED, details: "no" }],
  ["Absent", { code: status.UNIMPLEMENTED }],
  ["Nothing", { code: status.INTERNAL }],
  ["Die", { code: expect.any(Number) }],
])("%s fails with its status", async (method, failure) => {
  await connect();
  await expect(caller.call(`/test/${method}`, Buffer.alloc(0))).rejects.toMatchObject(failure);
});

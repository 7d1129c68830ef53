// Preloaded into Yuba, this writes to $FLOOR_CALLS how each provider was started and the bytes of each call to it.
const childProcess = require("node:child_process");
const { writeFileSync } = require("node:fs");
const http2 = require("node:http2");
const tls = require("node:tls");
const { serialize } = require("node:v8");

/** These last as long as the provider does. */
const NOT_REPLAYED = /\/plugin\.GRPC/;

const launches = [];
const callsByCertificate = new Map();
let identity;

function observe(owner, name, observer) {
  const original = owner[name];
  owner[name] = function (...given) {
    const result = original.apply(this, given);
    observer(result, ...given);
    return result;
  };
}

observe(childProcess, "spawn", (child, executable, _, { cwd, env }) => {
  if (!env?.PLUGIN_CLIENT_CERT) return;
  const launch = { executable, cwd, env, calls: [] };
  launches.push(launch);
  child.stdout.once("data", (line) => callsByCertificate.set(String(line).trim().split("|")[5], launch.calls));
});

observe(tls, "createSecureContext", (_, { key, cert }) => (identity = { key, cert }));

observe(http2, "connect", (session) =>
  observe(session, "request", (stream, { ":path": path }) => {
    if (NOT_REPLAYED.test(path)) return;
    const certificate = session.socket.getPeerCertificate().raw.toString("base64").replace(/=+$/, "");
    observe(stream, "write", (_, bytes) => callsByCertificate.get(certificate).push({ path, bytes }));
  }),
);

process.on("exit", () => writeFileSync(process.env.FLOOR_CALLS, serialize({ identity, launches })));

#!/usr/bin/env node
// Starts the providers that record.cjs saw and sends them the same bytes, with no engine and not even grpc-js.
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const { readFileSync } = require("node:fs");
const { deserialize } = require("node:v8");

const PARALLELISM = 10;
/** The calls after one of these need its answer. */
const PREPARATION = /\/(Get\w*Schema|Configure\w*)$/;

const { identity, launches } = deserialize(readFileSync(process.env.FLOOR_CALLS));

function connect(handshake) {
  const [, , , path, , certificate] = handshake.trim().split("|");
  const ca = new (require("node:crypto").X509Certificate)(Buffer.from(certificate, "base64")).toString();
  const options = { path, ca, servername: "localhost", ALPNProtocols: ["h2"], ...identity };
  return require("node:http2").connect("https://localhost", {
    createConnection: () => require("node:tls").connect(options),
  });
}

function send(session, { path, bytes }) {
  return new Promise((resolve, reject) => {
    const stream = session.request({ ":method": "POST", ":path": path, "content-type": "application/grpc" });
    stream.on("trailers", ({ "grpc-status": status }) => status === "0" && resolve());
    stream.on("close", () => reject(`${path} failed`));
    stream.resume().end(bytes);
  });
}

async function replay({ executable, cwd, env, calls }) {
  const child = spawn(executable, { cwd, env: { ...env, PLUGIN_UNIX_SOCKET_DIR: process.env.TMPDIR } });
  child.stderr.resume();
  const session = connect(String(await once(child.stdout, "data")));
  const [queue, running] = [calls.values(), []];
  let prepared;
  const work = async () => {
    for (const call of queue) {
      const answered = prepared ? prepared.then(() => send(session, call)) : send(session, call);
      if (PREPARATION.test(call.path)) prepared = answered;
      await answered;
    }
  };
  while (running.length < PARALLELISM) running.push(work());
  await Promise.all(running).finally(() => child.kill("SIGKILL"));
  session.destroy();
}

Promise.all(launches.map(replay)).then(() => console.log(`replayed ${launches.flatMap(({ calls }) => calls).length}`));

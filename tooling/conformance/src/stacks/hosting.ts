// Running a server on loopback until a trial ends.
import { spawn, type SpawnOptionsWithoutStdio } from "node:child_process";
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { basename } from "node:path";
import { text } from "node:stream/consumers";
import { messageOf, need } from "../command.js";
import { type Trial, until } from "./trial.js";

export const LOOPBACK = "127.0.0.1";

export async function freePort(): Promise<string> {
  const server = createServer().listen(0, LOOPBACK);
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return String(port);
}

interface DaemonOptions extends SpawnOptionsWithoutStdio {
  /** SIGKILL by default. */
  readonly stopWith?: NodeJS.Signals;
  /** Is given the end of the program's output so far. */
  readonly ready: (log: string) => boolean | Promise<boolean>;
}

export async function daemon(
  trial: Trial,
  program: string,
  args: readonly string[],
  options: DaemonOptions,
): Promise<void> {
  const { env, stopWith = "SIGKILL", ready, ...rest } = options;
  const child = spawn(program, args, { ...rest, env: { PATH: process.env.PATH, ...env }, detached: true });
  let log = "";
  let running = true;
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (log = (log + chunk).slice(-4000)));
  const ended = new Promise((settle) => child.on("error", settle).on("close", settle)).then(() => (running = false));
  trial.onClose(() => child.kill(stopWith) && ended);
  await until(basename(program), () => {
    need(running, `${basename(program)} did not start\n${trial.quote(log)}`);
    return ready(log);
  });
}

interface Call {
  readonly method: string | undefined;
  readonly url: URL;
  readonly body: string;
  readonly headers: IncomingHttpHeaders;
}

/** A body that is not text is sent as JSON. */
type Handler = (call: Call) => [status: number, body?: unknown];

/** Resolves to the server's URL. */
export async function serve(trial: Trial, handle: Handler): Promise<string> {
  const answer = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    try {
      const url = new URL(request.url ?? "/", `http://${LOOPBACK}`);
      const [status, body = ""] = handle({
        method: request.method,
        url,
        body: await text(request),
        headers: request.headers,
      });
      response.writeHead(status, { "content-type": "application/json" });
      response.end(typeof body === "string" ? body : JSON.stringify(body));
    } catch (error) {
      response.writeHead(400).end(messageOf(error));
    }
  };
  const server = createServer(answer).listen(0, LOOPBACK);
  trial.onClose(() => server.close().closeAllConnections());
  await once(server, "listening");
  return `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
}

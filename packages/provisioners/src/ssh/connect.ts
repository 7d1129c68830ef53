import { once } from "node:events";
import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import { connect, isIPv6, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, type AnyAuthMethod, type OpenSSHAgent, type ServerHostKeyAlgorithm } from "ssh2";
import { localPath, type ProvisionerOptions, type Request } from "../common.js";
import { Host } from "./host.js";
import { agentPreferring } from "./keys.js";
import { readSettings, type Hop, type Proxy, type SshSettings } from "./settings.js";

const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS, ATTEMPT_MS] = [250, 8000, 30_000];

const addressOf = ({ host, port }: Hop): string => `${isIPv6(host) ? `[${host}]` : host}:${port}`;

/** Connects, trying again until the timeout since a new machine takes a while to let anyone in, and does the work. */
export async function withHost(
  request: Request,
  options: ProvisionerOptions,
  work: (host: Host) => Promise<void>,
): Promise<void> {
  const { connection, onOutput, signal } = request;
  const settings = readSettings(connection, options, onOutput);
  const { target, bastion, timeoutMs } = settings;
  const name = settings.agent?.identity;
  const agent =
    settings.agent &&
    agentPreferring(settings.agent.socket, name ? { name, path: localPath(name, options) } : undefined);
  const route = `${target.user}@${addressOf(target)}${bastion ? ` through ${addressOf(bastion)}` : ""}`;
  onOutput(`Connecting to ${route} over SSH${target.hostKey ? "" : ", without checking its host key"}...`);

  const deadline = performance.now() + timeoutMs;
  let reason = "it did not answer";
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    signal?.throwIfAborted();
    // Aborting this closes the attempt's socket, and with it all that runs over it.
    const attempt = new AbortController();
    const close = (): void => attempt.abort();
    const timer = setTimeout(close, Math.min(ATTEMPT_MS, Math.max(deadline - performance.now(), 1000)));
    signal?.addEventListener("abort", close);
    try {
      const client = await open(settings, agent, attempt.signal).catch((cause: Error) => {
        if (!attempt.signal.aborted) reason = cause.message || String((cause as NodeJS.ErrnoException).code);
      });
      clearTimeout(timer);
      if (client) {
        onOutput("Connected!");
        return await work(new Host(client, settings));
      }
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", close);
      close();
    }
    const left = deadline - performance.now();
    if (left <= 0) throw new Error(`Could not connect to ${route} within the connection's timeout: ${reason}.`);
    await sleep(Math.min(pause, left), undefined, { signal });
  }
}

async function open(
  { target, bastion, proxy }: SshSettings,
  agent: OpenSSHAgent | undefined,
  signal: AbortSignal,
): Promise<Client> {
  const first = bastion ?? target;
  const socket = proxy ? await tunnel(proxy, first, signal) : connect(first.port, first.host);
  signal.addEventListener("abort", () => socket.destroy());
  socket.on("error", () => {}).setNoDelay(true);
  if (!proxy) await once(socket, "connect", { signal });
  const client = await signIn(socket, first, agent, signal);
  if (!bastion) return client;
  const channel = await new Promise<Duplex>((resolve, reject) => {
    client.forwardOut("127.0.0.1", 0, target.host, target.port, (failure, stream) =>
      failure ? reject(failure) : resolve(stream),
    );
  });
  const inner = await signIn(channel, target, agent, signal);
  // A channel does not tell the client inside it that the connection around it has gone.
  client.on("close", () => channel.emit("close"));
  return inner;
}

async function tunnel({ secure, host, port, login }: Proxy, to: Hop, signal: AbortSignal): Promise<Socket> {
  const headers = {
    host: addressOf(to),
    ...(login && { "proxy-authorization": `Basic ${Buffer.from(login).toString("base64")}` }),
  };
  const request = (secure ? httpsRequest : httpRequest)({
    host,
    port,
    method: "CONNECT",
    path: addressOf(to),
    headers,
    agent: false,
    signal,
  });
  const [response, socket, head] = (await once(request.end(), "connect")) as [IncomingMessage, Socket, Buffer];
  if (response.statusCode !== 200) {
    socket.destroy();
    throw new Error(`the proxy answered with HTTP status ${response.statusCode}`);
  }
  if (head.length > 0) socket.unshift(head);
  return socket;
}

function signIn(sock: Duplex, hop: Hop, agent: OpenSSHAgent | undefined, signal: AbortSignal): Promise<Client> {
  const { user: username, password, privateKey, hostKey } = hop;
  const methods: AnyAuthMethod[] = [{ type: "none", username }];
  if (privateKey) methods.push({ type: "publickey", username, key: privateKey });
  if (password) {
    methods.push({ type: "password", username, password });
    methods.push({
      type: "keyboard-interactive",
      username,
      prompt: (_name, _text, _language, prompts, answer) => answer(prompts.map(() => password)),
    });
  }
  if (agent) methods.push({ type: "agent", username, agent });
  const keyTypes = hostKey?.type === "ssh-rsa" ? ["rsa-sha2-512", "rsa-sha2-256", "ssh-rsa"] : [hostKey?.type];

  return new Promise((resolve, reject) => {
    const client = new Client();
    signal.addEventListener("abort", () => reject(new Error("it did not answer")));
    client
      .on("ready", () => resolve(client))
      .on("close", () => reject(new Error(`${addressOf(hop)} closed the connection`)));
    client.on("error", (cause) => {
      // The library goes on to the next method when the agent fails.
      if (cause.level === "agent") return;
      reject(
        cause.level === "client-authentication"
          ? new Error(`${addressOf(hop)} refused every way of signing in as ${username}`)
          : cause,
      );
    });
    client.connect({
      sock,
      username,
      agent,
      authHandler: methods,
      readyTimeout: 0,
      keepaliveInterval: 10_000,
      keepaliveCountMax: 12,
      ...(hostKey && {
        algorithms: { serverHostKey: keyTypes as ServerHostKeyAlgorithm[] },
        hostVerifier(shown: Buffer): boolean {
          if (shown.equals(hostKey.getPublicSSH())) return true;
          reject(new Error(`the host key of ${addressOf(hop)} is not the one that the connection names`));
          return false;
        },
      }),
    });
  });
}

// Two loopback servers: an API whose objects are the ground truth, and a store for the http backend.
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import type { Rig } from "./rig.js";

interface Call {
  readonly request: IncomingMessage;
  readonly body: string;
  reply(status: number, body?: string): void;
}

abstract class Server {
  url = "";

  protected abstract handle(call: Call): void;

  /** Listens on a free port until the rig closes. */
  async listen(rig: Rig): Promise<this> {
    const server = createServer((request, response) => {
      const chunks: Buffer[] = [];
      const reply = (status: number, body = ""): void =>
        void response.writeHead(status, { "content-type": "application/json" }).end(body);
      request.on("data", (chunk: Buffer) => chunks.push(chunk));
      request.on("end", () => this.handle({ request, body: Buffer.concat(chunks).toString(), reply }));
    });
    server.keepAliveTimeout = 0;
    await once(server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    rig.onClose(() => server.close().closeAllConnections());
    return this;
  }
}

/** Serves mastercard/restapi. It picks the ids, so a forgotten object that is made again exists twice. */
export class ObjectApi extends Server {
  /** The ids of the objects that exist. */
  readonly objects = new Set<string>();
  created = 0;
  /** Changes beyond the allowance wait here undone, which keeps even the fastest CLI in mid-apply. */
  readonly held: Call[] = [];
  #allowance = Infinity;
  /** Deleted objects can still be read: after a 404 this provider stores an empty id that it then rejects. */
  readonly #bodies = new Map<string, string>();

  /** Lets so many more changes through. A held change whose client has gone is never made. */
  allow(changes: number): void {
    this.#allowance = changes;
    for (const call of this.held.splice(0)) if (!call.request.socket.destroyed) this.handle(call);
  }

  dropHeld(): void {
    for (const { request } of this.held.splice(0)) request.socket.destroy();
  }

  protected override handle(call: Call): void {
    const { method, url = "" } = call.request;
    if (method !== "GET" && this.#allowance-- <= 0) {
      this.held.push(call);
      return;
    }
    const id = method === "POST" ? `object-${++this.created}` : url.slice(url.lastIndexOf("/") + 1);
    if (method === "POST") {
      this.objects.add(id);
      this.#bodies.set(id, JSON.stringify({ ...JSON.parse(call.body), id }));
    }
    if (method === "DELETE") this.objects.delete(id);
    call.reply(this.#bodies.has(id) ? 200 : 404, this.#bodies.get(id));
  }
}

/** "500" refuses a write, "drop" hangs up, "unacknowledged" stores it and then hangs up. */
export type Manner = "500" | "drop" | "unacknowledged";

export class StateStore extends Server {
  state: string | undefined;
  lock: string | undefined;
  failures = 0;
  #outage: { readonly manner: Manner; writes: number } | undefined;

  /** Fails the next so many writes. */
  fail(manner: Manner, writes: number): void {
    this.#outage = { manner, writes };
  }

  heal(): void {
    this.#outage = undefined;
  }

  protected override handle(call: Call): void {
    switch (call.request.method) {
      case "GET":
        return call.reply(this.state ? 200 : 404, this.state);
      case "POST":
        return this.#write(call);
      case "LOCK":
        if (this.lock) return call.reply(423, this.lock);
        this.lock = call.body;
        return call.reply(200);
      case "UNLOCK":
        this.lock = undefined;
        return call.reply(200);
      default:
        return call.reply(405);
    }
  }

  #write({ request, body, reply }: Call): void {
    const manner = this.#outage && this.#outage.writes-- > 0 ? this.#outage.manner : undefined;
    if (!manner || manner === "unacknowledged") this.state = body;
    if (!manner) return reply(200);
    this.failures++;
    if (manner === "500") reply(500);
    else request.socket.destroy();
  }
}

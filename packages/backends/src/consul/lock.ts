import { LockedError, parseLockInfo, type LockInfo } from "@yuba/state";
import { formatLock, noSuchLock } from "../locks.js";
import type { Consul } from "./api.js";

const SESSION_SECONDS = 15;

interface Held {
  /** The first session's id, which the caller knows the lock by. */
  readonly id: string;
  readonly info: LockInfo;
  readonly session: string;
}

/** A key that a session has acquired, and its description beside it. It ends soon after its process does. */
export class SessionLock {
  readonly #consul: Consul;
  readonly #storeId: string;
  readonly #state: string;
  readonly #key: string;
  #held: Held | undefined;
  #renewal: NodeJS.Timeout | undefined;

  constructor(consul: Consul, storeId: string, state: string) {
    this.#consul = consul;
    this.#storeId = storeId;
    this.#state = state;
    this.#key = `${state.replace(/\/+$/, "")}/.lock`;
  }

  async take(info: LockInfo): Promise<string> {
    const session = await this.#acquire(info);
    this.#held = { id: session, info, session };
    return session;
  }

  /** A session ends if Consul hears nothing of it for a while. The lock is then taken again, if it is free. */
  async confirm(): Promise<void> {
    const held = this.#held;
    if (held && (await this.#consul.get(this.#key))?.session !== held.session)
      this.#held = { ...held, session: await this.#acquire(held.info) };
  }

  async release(id: string): Promise<void> {
    const own = this.#held?.id === id ? this.#held.session : undefined;
    if (own) {
      this.stopRenewing();
      this.#held = undefined;
    }
    const [Key, Session] = [this.#key, own ?? id];
    // The key goes before the session, or Consul would keep everyone out for the session's lock delay.
    const released = await this.#consul.transact([
      { Verb: "check-session", Key, Session },
      { Verb: "delete", Key },
      { Verb: "delete", Key: `${Key}info` },
    ]);
    if (released) await this.#consul.session("destroy", Session);
    else if (!own) throw noSuchLock(this.#storeId, id, (await this.#consul.get(Key))?.session);
  }

  stopRenewing(): void {
    clearInterval(this.#renewal);
  }

  async #acquire(info: LockInfo): Promise<string> {
    const [consul, Key] = [this.#consul, this.#key];
    const Session = await consul.createSession(SESSION_SECONDS);
    const Value = Buffer.from(formatLock({ ...info, ID: Session }, this.#state)).toString("base64");
    const taken = await consul.transact([
      { Verb: "lock", Key, Session },
      { Verb: "set", Key: `${Key}info`, Value },
    ]);
    if (!taken) {
      await consul.session("destroy", Session);
      throw new LockedError(this.#storeId, parseLockInfo((await consul.get(`${Key}info`))?.value.toString() ?? ""));
    }
    this.stopRenewing();
    // If renewals keep failing, the next write finds out.
    const renew = (): unknown => consul.session("renew", Session).catch(() => undefined);
    this.#renewal = setInterval(renew, (SESSION_SECONDS * 1000) / 3).unref();
    return Session;
  }
}

import { createHash, X509Certificate } from "node:crypto";
import { DiagnosticError, errorOf } from "@yuba/diagnostics";
import { basicAuthorization, type HttpClient, type HttpReply, type TlsOptions } from "@yuba/net";
import {
  DEFAULT_WORKSPACE,
  LockedError,
  parseLockInfo,
  type Backend,
  type LockInfo,
  type StateStore,
} from "@yuba/state";
import { withoutLock } from "../locks.js";
import type { Settings } from "../settings.js";

const variableOf = (name: string): string => `TF_HTTP_${name.toUpperCase()}`;

/** What a server is told of a lock that another run took. */
const NOBODY = { Operation: "", Info: "", Who: "", Version: "", Created: "0001-01-01T00:00:00Z", Path: "" };

export function openHttp(settings: Settings): Backend {
  const client = settings.httpClient(tlsOptions(settings));
  const store = httpStore(settings, client);
  const noWorkspaces = (): DiagnosticError =>
    new DiagnosticError(
      errorOf("unsupported", "Workspaces are not supported", 'The http backend has only the "default" workspace.'),
    );
  return {
    store(workspace) {
      if (workspace !== DEFAULT_WORKSPACE) throw noWorkspaces();
      return store;
    },
    workspaces: async () => [DEFAULT_WORKSPACE],
    deleteWorkspace: () => Promise.reject(noWorkspaces()),
    close: () => client.close(),
  };
}

function httpStore(settings: Settings, client: HttpClient): StateStore {
  const [address, lockAddress, unlockAddress] = ["address", "lock_address", "unlock_address"].map((name) =>
    urlOf(settings, name),
  );
  if (!address) throw new Error('Set "address", or TF_HTTP_ADDRESS, to the URL of the state');
  const text = (name: string): string | undefined => settings.text(name, variableOf(name));
  const count = (name: string): number | undefined => settings.count(name, variableOf(name));
  const retries = {
    max: count("retry_max") ?? 2,
    minWaitMs: (count("retry_wait_min") ?? 1) * 1000,
    maxWaitMs: (count("retry_wait_max") ?? 30) * 1000,
  };
  const headers = Object.fromEntries(settings.entries("headers").map(([name, value]) => [name.toLowerCase(), value]));
  if (text("username")) {
    if (headers.authorization) throw new Error('Set either "username" or an Authorization header, not both');
    headers.authorization = basicAuthorization(text("username")!, text("password") ?? "");
  }
  const call = (method: string, url: URL, body?: Uint8Array): Promise<HttpReply> => {
    const content = body && {
      "content-type": "application/json",
      "content-md5": createHash("md5").update(body).digest("base64"),
    };
    return client.fetch({ method, url, body, headers: { ...headers, ...content }, retries });
  };
  // A query may be all that tells two states apart, but it may hold a token too.
  const query = address.search && ` (query ${createHash("sha256").update(address.search).digest("hex").slice(0, 8)})`;
  const id = address.origin + address.pathname + query;
  let held: LockInfo | undefined;

  const store: StateStore = {
    id,
    async read() {
      const response = await call("GET", address);
      expectStatus(response, 200, 204, 404);
      return response.status === 200 && response.body.length > 0 ? response.body : undefined;
    },
    async write(bytes) {
      const url = new URL(address);
      if (held) url.searchParams.set("ID", held.ID);
      expectStatus(await call(text("update_method") ?? "POST", url, bytes), 200, 201, 204);
    },
    async lock(info) {
      const response = await call(text("lock_method") ?? "LOCK", lockAddress!, Buffer.from(JSON.stringify(info)));
      expectStatus(response, 200, 409, 423);
      const holder = parseLockInfo(response.body.toString());
      // If the answer to a first attempt was lost, the second finds our own lock.
      if (response.status !== 200 && holder?.ID !== info.ID) throw new LockedError(id, holder);
      held = info;
      return info.ID;
    },
    async unlock(lockId) {
      if (!held && !unlockAddress) throw new Error('a lock cannot be broken without "unlock_address"');
      if (held && held.ID !== lockId) throw new Error(`the lock on ${id} has another id than ${lockId}`);
      const body = Buffer.from(JSON.stringify(held ?? { ID: lockId, ...NOBODY }));
      if (unlockAddress) expectStatus(await call(text("unlock_method") ?? "UNLOCK", unlockAddress, body), 200);
      held = undefined;
    },
  };
  return lockAddress ? store : withoutLock(store, '"lock_address" is not set');
}

function expectStatus({ status }: HttpReply, ...expected: number[]): void {
  if (expected.includes(status)) return;
  const advice = status === 401 || status === 403 ? '; check "username", "password" and "headers"' : "";
  throw new Error(`the server answered with HTTP status ${status}${advice}`);
}

function urlOf(settings: Settings, name: string): URL | undefined {
  const text = settings.text(name, variableOf(name));
  if (text === undefined) return undefined;
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return new URL(text);
  throw new Error(`"${name}" must be an http or https URL`);
}

function tlsOptions(settings: Settings): TlsOptions {
  const names = ["client_ca_certificate_pem", "client_certificate_pem", "client_private_key_pem"];
  const [ca, cert, key] = names.map((name) => settings.text(name, variableOf(name)));
  if (!cert !== !key) throw new Error('Set both "client_certificate_pem" and "client_private_key_pem", or neither');
  for (const [index, pem] of [ca, cert].entries()) {
    try {
      if (pem) new X509Certificate(pem);
    } catch (cause) {
      throw new Error(`"${names[index]}" is not a certificate in PEM form`, { cause });
    }
  }
  return { ca, cert, key, insecure: settings.flag("skip_cert_verification") };
}

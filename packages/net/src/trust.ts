import { existsSync, readdirSync, readFileSync } from "node:fs";
import { platform } from "node:os";
import { delimiter } from "node:path";
import * as tls from "node:tls";
import { resolvePath } from "@yuba/paths";
import type { ClientOptions } from "./types.js";

const SYSTEM_BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
  "/etc/ssl/cert.pem",
];
const SYSTEM_FOLDERS = ["/etc/ssl/certs", "/etc/pki/tls/certs"];
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** Parsing the system's authorities takes tens of milliseconds, and one command makes several clients. */
let last: { readonly settings: string; readonly context: tls.SecureContext } | undefined;

/** Any of the trusted certificates may end a chain, though it is not a root. */
export function secureContextOf(options: ClientOptions): tls.SecureContext {
  const { ca = systemAuthorities(options), cert, key } = options.tls ?? {};
  const settings = JSON.stringify([ca, cert, key]);
  if (last?.settings !== settings)
    last = { settings, context: tls.createSecureContext({ ca, cert, key, allowPartialTrustChain: true }) };
  return last.context;
}

function systemAuthorities({ env, directory }: ClientOptions): string[] {
  const bundle = SYSTEM_BUNDLES.find((path) => existsSync(path));
  const folders = env.SSL_CERT_DIR ? env.SSL_CERT_DIR.split(delimiter) : SYSTEM_FOLDERS;
  const filesIn = (folder: string): string[] =>
    ifReadable(() => readdirSync(resolvePath(directory, folder)).map((name) => `${folder}/${name}`));
  const found = [env.SSL_CERT_FILE || bundle, env.NODE_EXTRA_CA_CERTS, ...folders.flatMap(filesIn)].flatMap((file) =>
    file ? ifReadable(() => readFileSync(resolvePath(directory, file), "latin1").match(CERTIFICATE) ?? []) : [],
  );
  return [...new Set(bundle && platform() !== "darwin" ? found : [...found, ...withoutBundle()])];
}

/** Node.js can read the stores of macOS and Windows from release 22.15. Its own list stands in for an absent one. */
function withoutBundle(): readonly string[] {
  const { getCACertificates } = tls as { getCACertificates?: (store: "system") => string[] };
  return [...tls.rootCertificates, ...(getCACertificates?.("system") ?? [])];
}

/** As in OpenTofu, a place that cannot be read adds no trust, and is no error. */
function ifReadable(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}

import { toPem } from "../wire/certificate.js";
import type { Protocol } from "../wire/methods.js";
import { printable } from "./output.js";

/** Where a running provider listens. */
export interface Endpoint {
  readonly protocol: Protocol;
  readonly network: "unix" | "tcp";
  readonly address: string;
  /** PEM. Only a reattached provider has none. */
  readonly certificate?: string;
}

/** Reads a plugin's first line, `1|PROTOCOL|NETWORK|ADDRESS|grpc|CERTIFICATE`, or says what is wrong with it. */
export function parseHandshake(line: string): Endpoint | string {
  const [core, version, network, address, transport, certificate] = line.trim().split("|");
  if (core !== "1" || (network !== "unix" && network !== "tcp") || !address) {
    return `it printed ${JSON.stringify(printable(line.trim()))} instead of a plugin's handshake`;
  }
  const protocol = Number(version);
  if ((protocol !== 5 && protocol !== 6) || transport !== "grpc") {
    return `it speaks plugin protocol ${printable(version ?? "")}, and Yuba speaks 5 and 6 over gRPC`;
  }
  if (!certificate) return "it offered no certificate for mutual TLS";
  return { protocol, network, address, certificate: toPem(certificate) };
}

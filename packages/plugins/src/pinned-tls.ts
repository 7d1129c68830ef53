// Mutual TLS in which the provider must prove that it holds the key of the certificate in its handshake line.
// Naming that certificate as an authority would do, but then Node.js first parses all of its own: 30 ms.
import type { X509Certificate } from "node:crypto";
import type { Socket } from "node:net";
import type { SecureContext } from "node:tls";
import type * as Grpc from "@grpc/grpc-js";
import type { Certificate } from "./wire/certificate.js";

const loadTls = (): typeof import("node:tls") => require("node:tls") as typeof import("node:tls");

const contexts = new WeakMap<Certificate, SecureContext>();

function contextFor(own: Certificate): SecureContext {
  if (!contexts.has(own))
    contexts.set(own, loadTls().createSecureContext({ ca: [], key: own.privateKey, cert: own.certificate }));
  return contexts.get(own)!;
}

function isVouchedFor(peer: X509Certificate | undefined, announced: X509Certificate): boolean {
  return peer !== undefined && (peer.raw.equals(announced.raw) || (announced.ca && peer.verify(announced.publicKey)));
}

/** Nothing is sent until the peer has been checked. */
function secure(
  socket: Socket,
  own: Certificate,
  announced: X509Certificate,
): Promise<Grpc.experimental.SecureConnectResult> {
  return new Promise((resolve, reject) => {
    // No authority is trusted, so Node.js would reject every peer. The check below takes the place of its own.
    const options = { socket, secureContext: contextFor(own), ALPNProtocols: ["h2"], rejectUnauthorized: false };
    const secured = loadTls().connect(options, () => {
      if (isVouchedFor(secured.getPeerX509Certificate(), announced)) resolve({ socket: secured, secure: true });
      else secured.destroy(new Error("its certificate is not the one that it announced"));
    });
    secured.on("error", reject);
  });
}

/** `announced` is the provider's certificate, in PEM. Throws if it is none. */
export function pinnedCredentials(grpc: typeof Grpc, own: Certificate, announced: string): Grpc.ChannelCredentials {
  const expected = new (require("node:crypto") as typeof import("node:crypto")).X509Certificate(announced);
  return new (class extends grpc.ChannelCredentials {
    _isSecure(): boolean {
      return true;
    }

    _equals(other: Grpc.ChannelCredentials): boolean {
      return other === this;
    }

    _createSecureConnector(): Grpc.experimental.SecureConnector {
      return {
        connect: (socket) => secure(socket, own, expected),
        waitForReady: async () => {},
        getCallCredentials: () => grpc.CallCredentials.createEmpty(),
        destroy() {},
      };
    }
  })();
}

import { DEFAULT_REGISTRY, providerParts, type ProviderSource } from "@yuba/addresses";
import { warning, type Diagnostic } from "@yuba/diagnostics";
import { fail, messageOf } from "../../failure.js";
import type { Authentication, Environment } from "../../options.js";
import { aboutProvider } from "../requirements.js";

interface Claim {
  readonly provider: ProviderSource;
  /** The list of checksums that was signed. */
  readonly sums: Uint8Array;
  readonly signature: () => Promise<Uint8Array>;
  readonly keys: readonly string[];
  readonly env: Environment;
  readonly warn: (diagnostic: Diagnostic) => void;
}

/** Only the public registry, which lacks the keys of many authors, is believed without a signature. */
export function mustBeSigned(provider: ProviderSource, env: Environment): boolean {
  return providerParts(provider).hostname !== DEFAULT_REGISTRY || env.OPENTOFU_ENFORCE_GPG_VALIDATION === "true";
}

export async function authenticate({ provider, sums, signature, keys, env, warn }: Claim): Promise<Authentication> {
  if (keys.length === 0) {
    if (mustBeSigned(provider, env)) fail("Provider is not signed", "The registry gives no signing key.");
    return { kind: "signing-skipped" };
  }
  const { keyId, expired } = await verify(sums, await signature(), keys).catch((thrown: unknown) =>
    fail(
      "Invalid provider signature",
      `The checksums are not signed by a key that the registry lists (${messageOf(thrown)}).`,
    ),
  );
  if (expired) {
    const detail = `The signing key ${keyId} has expired. Ask the provider's author to renew it.`;
    if (env.OPENTOFU_ENFORCE_GPG_EXPIRATION === "true") fail("Signing key has expired", detail);
    warn(warning("Signing key has expired", `${aboutProvider(provider)}: ${detail}`));
  }
  return { kind: "signed", keyId };
}

async function verify(
  binary: Uint8Array,
  binarySignature: Uint8Array,
  keyTexts: readonly string[],
): Promise<{ keyId: string; expired: boolean }> {
  const openpgp = await import("openpgp");
  // Published providers are signed with whatever GnuPG made at the time, and OpenTofu accepts all of it.
  // For the Brainpool and secp256k1 curves the library loads eckey-utils, which it leaves to us to install.
  const config = {
    ...openpgp.config,
    rejectPublicKeyAlgorithms: new Set<never>(),
    rejectMessageHashAlgorithms: new Set([openpgp.enums.hash.md5]),
    rejectCurves: new Set<never>(),
    minRSABits: 1024,
    allowMissingKeyFlags: true,
    allowInsecureVerificationWithReformattedKeys: true,
  };
  const signature = await openpgp.readSignature({ binarySignature, config });
  let fault: unknown = "the signer is unknown";
  const keys = [];
  for (const text of keyTexts) {
    // Authors paste their keys by hand. One that has lost its last line is whole, and a spoilt one spoils no other.
    const armoredKeys = text.includes("-----END") ? text : `${text.trimEnd()}\n-----END PGP PUBLIC KEY BLOCK-----`;
    try {
      keys.push(...(await openpgp.readKeys({ armoredKeys, config })));
    } catch (thrown) {
      fault = thrown;
    }
  }
  for (const key of keys) {
    const signer = signature.getSigningKeyIDs().find((id) => key.getKeys(id).length > 0);
    if (!signer) continue;
    try {
      const message = await openpgp.createMessage({ binary });
      // With no date, expiry is left out of the verdict, to be judged on its own below.
      await openpgp.verify({
        message,
        signature,
        verificationKeys: key,
        expectSigned: true,
        date: null,
        config,
        format: "binary",
      });
      const ends = await Promise.all([key, ...key.getSubkeys(signer)].map((part) => part.getExpirationTime()));
      const expired = ends.some((end) => typeof end === "object" && end !== null && end.getTime() < Date.now());
      return { keyId: key.getKeyID().toHex().toUpperCase(), expired };
    } catch (thrown) {
      fault = thrown;
    }
  }
  throw new Error(messageOf(fault));
}

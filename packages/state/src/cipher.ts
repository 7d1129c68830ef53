/**
 * Encrypts a state, and the journal that goes with it. `encrypt` is called for every group of journal records, so it
 * should derive its key only once. Both are given JSON documents, and reject with a `DiagnosticError`.
 */
export interface Cipher {
  /** True if `encrypt` leaves its input readable, as it does while encryption is being taken off a state. */
  readonly writesPlain?: boolean;
  encrypt(plain: Uint8Array): Promise<Uint8Array>;
  /** `stale` says that a fallback method read it, so that it is written again even if nothing changed. */
  decrypt(stored: Uint8Array): Promise<{ readonly plain: Uint8Array; readonly stale: boolean }>;
}

import { DiagnosticError, distinct, hasErrors, warning, type Diagnostic, type Result } from "@yuba/diagnostics";
import type { Cipher } from "@yuba/state";
import type { Target } from "./declarations.js";
import type { Encryption, EncryptionOptions } from "./types.js";

const NONE: Encryption = { remoteState: () => undefined };

/** Reads the configuration and gets the keys to encrypt with. If there are errors, the value must not be used. */
export async function loadEncryption(options: EncryptionOptions): Promise<Result<Encryption>> {
  if (!options.block && !options.env.TF_ENCRYPTION?.trim()) return { value: NONE, diagnostics: [] };
  const { readDeclarations, methodsOf } = await import("./declarations.js");
  const { createCipher } = await import("./cipher.js");
  const { Keyring } = await import("./keyring.js");

  const read = readDeclarations(options);
  if (hasErrors(read.diagnostics)) return { value: NONE, diagnostics: read.diagnostics };
  const declarations = read.value;
  const diagnostics: Diagnostic[] = [...read.diagnostics];
  for (const { type, address, range } of declarations.methods.values()) {
    if (type !== "unencrypted") continue;
    const detail = `${address} lets data be read or written in plain text. Remove it once the migration is done.`;
    diagnostics.push({ ...warning("Plain text is allowed", detail, range), hideSource: true });
  }

  const keyring = new Keyring(declarations, options);
  async function cipherFor(subject: "state" | "plan", target: Target | undefined): Promise<Cipher | undefined> {
    try {
      return target && (await createCipher(subject, methodsOf(target, declarations), keyring));
    } catch (cause) {
      if (!(cause instanceof DiagnosticError)) throw cause;
      diagnostics.push(...cause.diagnostics);
      return undefined;
    }
  }
  const state = await cipherFor("state", declarations.state);
  const plan = await cipherFor("plan", declarations.plan);
  const remoteDefault = await cipherFor("state", declarations.remoteDefault);
  const remotes = new Map<string, Cipher | undefined>();
  for (const [name, target] of declarations.remotes) remotes.set(name, await cipherFor("state", target));

  const remoteState = (address: string): Cipher | undefined => remotes.get(labelOf(address)) ?? remoteDefault;
  return { value: hasErrors(diagnostics) ? NONE : { state, plan, remoteState }, diagnostics: distinct(diagnostics) };
}

/** `module.a.module.b.data.terraform_remote_state.c[0]` is labelled `a.module.b.c[0]`. */
function labelOf(address: string): string {
  return address.replace("data.terraform_remote_state.", "").replace(/^module\./, "");
}

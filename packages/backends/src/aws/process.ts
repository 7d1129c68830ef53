import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import type { Settings } from "../settings.js";
import type { Credentials } from "./types.js";

type Printed = Partial<Record<"AccessKeyId" | "SecretAccessKey" | "SessionToken" | "Expiration", string>>;

/** Runs a profile's `credential_process`. It shares this process's input and errors, as it may ask for a code. */
export async function processCredentials(command: string, settings: Settings): Promise<Credentials> {
  const child = spawn(command, {
    shell: true,
    cwd: settings.path("."),
    env: settings.env,
    stdio: ["inherit", "pipe", "inherit"],
    timeout: 60_000,
  });
  const [printed] = await Promise.all([text(child.stdout), once(child, "close")]);
  if (child.exitCode !== 0)
    throw new Error(`The AWS profile's credential_process ended with ${child.exitCode ?? child.signalCode}`);
  const { AccessKeyId, SecretAccessKey, SessionToken, Expiration } = parsed(printed);
  if (!AccessKeyId || !SecretAccessKey) throw new Error("The AWS profile's credential_process printed no keys as JSON");
  return {
    accessKeyId: AccessKeyId,
    secretAccessKey: SecretAccessKey,
    sessionToken: SessionToken,
    expiration: Expiration ? new Date(Expiration) : undefined,
  };
}

/** The parser's message would quote the text, which may hold a key. */
function parsed(printed: string): Printed {
  try {
    return Object(JSON.parse(printed)) as Printed;
  } catch {
    return {};
  }
}

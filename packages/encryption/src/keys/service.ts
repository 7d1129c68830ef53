// What the key providers that speak to a service over HTTP share.
import { HttpClient, type TlsOptions } from "@yuba/net";
import type { Value } from "@yuba/values";
import { member, parseOrNothing, plainArgument } from "../parts.js";
import type { EncryptionOptions } from "../types.js";

export interface Question {
  /** Names the service in errors. */
  readonly service: string;
  readonly url: URL;
  readonly headers: Readonly<Record<string, string>>;
  readonly json: object;
  readonly tls?: TlsOptions;
}

/** Posts JSON, and gives the JSON that comes back. */
export async function ask(
  { service, url, headers, json, tls }: Question,
  { env, cwd }: EncryptionOptions,
): Promise<unknown> {
  const client = new HttpClient({ env, directory: cwd, tls, headers: { "user-agent": "Yuba" } });
  try {
    const { status, body } = await client.fetch({
      method: "POST",
      url,
      headers: { ...headers, "content-type": "application/json" },
      body: Buffer.from(JSON.stringify(json)),
      // The body may hold a key, which must not go wherever a server points.
      followRedirects: false,
      retries: { max: 2 },
    });
    const answer = parseOrNothing(body);
    if (status === 200) return answer;
    const reason = member(member(answer, "error"), "message") ?? member(member(answer, "errors"), "0");
    const said = typeof reason === "string" ? `: ${reason.replace(/\s+/g, " ")}` : "";
    throw new Error(`${service} answered with HTTP status ${status}${said}`);
  } finally {
    await client.close();
  }
}

export function keyLength(config: Value): number {
  const length = plainArgument<number>(config, "key_length") ?? 0;
  if (Number.isInteger(length) && length >= 1 && length <= 1024) return length;
  throw new Error('"key_length" must be a whole number of bytes from 1 to 1024');
}

/** Nothing if it is unset or empty. */
export function base64Argument(config: Value, name: string): string | undefined {
  const text = plainArgument<string>(config, name)?.replace(/[\r\n]/g, "");
  if (text && (text.length % 4 !== 0 || !/^[A-Za-z\d+/]+={0,2}$/.test(text)))
    throw new Error(`"${name}" must be base64`);
  return text || undefined;
}

export function textMember(answer: unknown, name: string): string {
  const text = member(answer, name);
  if (typeof text !== "string" || !text) throw new Error(`the service's answer has no "${name}"`);
  return text;
}

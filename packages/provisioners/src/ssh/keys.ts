import { createPrivateKey, type KeyObject } from "node:crypto";
import { readFileSync } from "node:fs";
import { OpenSSHAgent, utils, type ParsedKey } from "ssh2";

function parse(text: string): ParsedKey | undefined {
  const key = utils.parseKey(text);
  return key instanceof Error || typeof key?.getPublicSSH !== "function" ? undefined : key;
}

export function parsePublicKey(text: string, argument: string): ParsedKey {
  const key = parse(text);
  if (!key) throw new Error(`The connection's "${argument}" must be a public key, such as "ssh-ed25519 AAAA…".`);
  return key;
}

export function parsePrivateKey(text: string, argument: string): ParsedKey {
  const key = parse(text) ?? parse(fromPkcs8(text));
  if (key?.isPrivateKey()) return key;
  throw new Error(`The connection's "${argument}" must be the text of a private key that has no passphrase.`);
}

/** The library reads every common form but this one. */
function fromPkcs8(text: string): string {
  try {
    const key = createPrivateKey(text);
    if (key.asymmetricKeyType === "ed25519") return openSshForm(key);
    return key.export({ format: "pem", type: key.asymmetricKeyType === "rsa" ? "pkcs1" : "sec1" }).toString();
  } catch {
    return "";
  }
}

function openSshForm(key: KeyObject): string {
  const { d, x } = key.export({ format: "jwk" });
  const [seed, point] = [Buffer.from(d!, "base64url"), Buffer.from(x!, "base64url")];
  const number = (value: number): Buffer => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const strings = (...items: (string | Buffer)[]): Buffer =>
    Buffer.concat(items.flatMap((item) => [number(item.length), Buffer.from(item)]));
  const secret = Buffer.concat([number(0), number(0), strings("ssh-ed25519", point, Buffer.concat([seed, point]), "")]);
  const padding = Buffer.from(Array.from({ length: -secret.length & 7 }, (_, index) => index + 1));
  const keys = strings(strings("ssh-ed25519", point), Buffer.concat([secret, padding]));
  const body = Buffer.concat([Buffer.from("openssh-key-v1\0"), strings("none", "none", ""), number(1), keys]);
  const label = "OPENSSH PRIVATE KEY";
  return `-----BEGIN ${label}-----\n${body.toString("base64")}\n-----END ${label}-----`;
}

/** An agent that offers one key first: the one with this comment, or the one in this file or the `.pub` beside it. */
export function agentPreferring(socket: string, identity: { name: string; path: string } | undefined): OpenSSHAgent {
  const agent = new OpenSSHAgent(socket);
  if (!identity) return agent;
  const wanted = [identity.path, `${identity.path}.pub`].flatMap((path) => {
    try {
      return parse(readFileSync(path, "utf8"))?.getPublicSSH() ?? [];
    } catch {
      return [];
    }
  });
  const rank = (key: ParsedKey): number =>
    key.comment.endsWith(identity.name) || wanted.some((blob) => blob.equals(key.getPublicSSH())) ? 0 : 1;
  const list = agent.getIdentities.bind(agent);
  agent.getIdentities = (done) =>
    list((failure, keys) =>
      done(
        failure,
        (keys as ParsedKey[] | undefined)?.sort((a, b) => rank(a) - rank(b)),
      ),
    );
  return agent;
}

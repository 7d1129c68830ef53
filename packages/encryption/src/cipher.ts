import { DiagnosticError } from "@yuba/diagnostics";
import { bodyContent } from "@yuba/hcl";
import type { Cipher } from "@yuba/state";
import type { Declared } from "./declarations.js";
import { fail, orFail } from "./failure.js";
import { blaming, type Keyring, type Metadata } from "./keyring.js";
import { base64Member, member, parseOrNothing, view, type Transform } from "./parts.js";

const FORMAT = "v0";
const isPlain = ({ type }: Declared): boolean => type === "unencrypted";

/** Reads and writes OpenTofu's envelope. The first method writes; any may read. */
export async function createCipher(
  subject: "state" | "plan",
  methods: readonly Declared[],
  keyring: Keyring,
): Promise<Cipher> {
  const primary = methods[0]!;
  if (isPlain(primary)) orFail(bodyContent(primary.body, {}));
  const writer = isPlain(primary) ? undefined : await keyring.encrypter(primary);
  const refuse = (detail: string): never =>
    fail(`Cannot decrypt the ${subject}`, detail, undefined, "encryption-failed");

  // A journal has many records under one key.
  const decrypters = new Map<string, Transform>();
  async function decryptWith(method: Declared, meta: Metadata, data: Buffer): Promise<Buffer> {
    const id = JSON.stringify([method.address, ...meta]);
    const decrypt = decrypters.get(id) ?? (await keyring.decrypter(method, meta));
    decrypters.set(id, decrypt);
    return blaming(method, () => decrypt(data));
  }

  return {
    writesPlain: !writer,
    async encrypt(plain) {
      if (!writer) return plain;
      const data = await blaming(primary, () => writer.encrypt(plain));
      return Buffer.from(
        JSON.stringify({
          ...(subject === "state" && identityOf(parseOrNothing(plain))),
          meta: Object.fromEntries(writer.meta),
          encrypted_data: data.toString("base64"),
          encryption_version: FORMAT,
        }),
      );
    },

    async decrypt(stored) {
      const envelope = view(stored).includes('"encryption_version"') ? parseOrNothing(stored) : undefined;
      const version = member(envelope, "encryption_version");
      if (!version) {
        if (methods.some(isPlain)) return { plain: stored, stale: !isPlain(primary) };
        if (subject === "state" && parseOrNothing(stored) === undefined)
          refuse("It is damaged or cut short: it is not JSON.");
        refuse(
          `It is not encrypted. To encrypt an existing ${subject}, add a fallback with the "unencrypted" method for one run.`,
        );
      }
      if (version !== FORMAT) refuse(`Its encryption format is not ${FORMAT}, the only one that Yuba knows.`);
      const entries = Object.entries(Object(member(envelope, "meta")) as object);
      const meta = new Map(entries.filter((entry): entry is [string, string] => typeof entry[1] === "string"));
      const data = base64Member(envelope, "encrypted_data") ?? refuse("It is damaged: it has no encrypted_data.");

      const reasons: string[] = [];
      for (const method of methods.filter((item) => !isPlain(item))) {
        const plain = await decryptWith(method, meta, data).catch((cause: unknown) => {
          if (!(cause instanceof DiagnosticError)) throw cause;
          reasons.push(...cause.diagnostics.map(({ detail }) => `\n  - ${detail}`));
        });
        if (!plain) continue;
        if (subject === "state" && !agree(identityOf(envelope), identityOf(parseOrNothing(plain)))) {
          refuse("The serial or lineage on its envelope is not that of the state inside, so it has been altered.");
        }
        return { plain, stale: method !== primary };
      }
      return refuse(
        `No configured method can read it. Name the one that wrote it as the method or a fallback.${reasons.join("")}`,
      );
    },
  };
}

interface Identity {
  readonly serial?: number;
  readonly lineage?: string;
}

/** These two stay readable, for servers that check them. */
function identityOf(json: unknown): Identity {
  const [serial, lineage] = [member(json, "serial"), member(json, "lineage")];
  return { ...(typeof serial === "number" && { serial }), ...(typeof lineage === "string" && { lineage }) };
}

function agree(outer: Identity, inner: Identity): boolean {
  const serialsDiffer = outer.serial !== undefined && inner.serial !== undefined && outer.serial !== inner.serial;
  return !serialsDiffer && (!outer.lineage || outer.lineage === inner.lineage);
}

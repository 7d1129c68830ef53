import { isUtf8 } from "node:buffer";
import { atOnce, type Steps } from "@yuba/dag";
import { DiagnosticError, errorOf } from "@yuba/diagnostics";
import type { CheckResult, CheckStatus, Snapshot, State, StoredInstance, StoredOutput } from "../model.js";
import { count, flag, list, members, text, type Members } from "./fields.js";
import { FormatError, readJsonInSteps, type Shape } from "./json.js";
import { LEGACY_MODULE_SHAPE, upgradeDocument } from "./legacy.js";
import { RESOURCE_SHAPE, ResourceReader } from "./read-resources.js";
import { readTyped } from "./values.js";

export const STATE_SHAPE: Shape = {
  outputs: { "*": { value: "text", type: "text" } },
  resources: RESOURCE_SHAPE,
  modules: LEGACY_MODULE_SHAPE,
};

export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes);
}

function stateText(bytes: Uint8Array, name: string): string {
  if (isUtf8(bytes) && !(bytes[0] && bytes[1] === 0)) return decodeText(bytes);
  const detail = `${name} is not UTF-8 text. Windows PowerShell's ">" saves as UTF-16, and older editors as Windows-1252. It was left as it is. Save it as UTF-8, or restore it from a backup.`;
  throw new DiagnosticError(errorOf("state-damaged", "Unsupported text encoding", detail));
}

/** Reads a state of format 1 to 4; an empty file is no state. Throws a `DiagnosticError` that names it as `name`. */
export function parseState(source: Uint8Array | string, name: string): Snapshot | undefined {
  return atOnce(parseStateInSteps(source, name));
}

export function* parseStateInSteps(source: Uint8Array | string, name: string): Steps<Snapshot | undefined> {
  const content = typeof source === "string" ? source : stateText(source, name);
  if (content === "") return undefined;
  try {
    const document = members(yield* readJsonInSteps(content, STATE_SHAPE), "the state");
    return yield* readSnapshot(inCurrentFormat(document, name));
  } catch (cause) {
    if (!(cause instanceof FormatError)) throw cause;
    const detail = `${name} cannot be read: ${cause.message}. It was left as it is. Mend it, or restore it from a backup.`;
    throw new DiagnosticError(errorOf("state-damaged", "Damaged state", detail));
  }
}

function inCurrentFormat(document: Members, name: string): Members {
  if (document.version === undefined && document.encryption_version !== undefined) {
    const detail = `${name} is encrypted. To read it, add an encryption block with the key and method that wrote it.`;
    throw new DiagnosticError(errorOf("state-encrypted", "Encrypted state", detail));
  }
  const version = count(document.version, "version");
  if (version === 0) throw new FormatError("it has no format version");
  if (version <= 4) return version === 4 ? document : upgradeDocument(document, version);
  const detail = `${name} is in format ${version}, and Yuba reads formats 1 to 4. Use the program that wrote it.`;
  throw new DiagnosticError(errorOf("unsupported", "Unsupported state format", detail));
}

function* readSnapshot(document: Members): Steps<Snapshot> {
  const instances = new Map<string, StoredInstance>();
  const reader = new ResourceReader();
  for (const resource of list(document.resources, "resources")) yield* reader.read(resource, instances);
  return {
    state: { instances, ...readResults(document), ...(reader.empty.length > 0 && { emptyResources: reader.empty }) },
    lineage: text(document.lineage, "lineage"),
    serial: count(document.serial, "serial"),
  };
}

/** All of a state but its instances. */
export function readResults(document: Members): Pick<State, "outputs" | "checks"> {
  const outputs = Object.entries(members(document.outputs, "outputs"));
  return {
    outputs: new Map(outputs.map(([name, output]) => [name, readOutput(name, members(output, `outputs.${name}`))])),
    checks: list(document.check_results, "check_results").flatMap(readCheck),
  };
}

function readOutput(name: string, fields: Members): StoredOutput {
  const value = readTyped(text(fields.value, "value"), text(fields.type, "type"), `the output "${name}"`);
  const deprecated = text(fields.deprecated, "deprecated");
  return { value, sensitive: flag(fields.sensitive, "sensitive"), ...(deprecated && { deprecated }) };
}

function readStatus(status: unknown): CheckStatus {
  return status === "pass" || status === "fail" || status === "error" ? status : "unknown";
}

function readCheck(entry: unknown): CheckResult[] {
  const fields = members(entry, "check_results");
  const kind = fields.object_kind;
  // A later release may check other kinds of things, and results are worked out afresh by every plan.
  if (kind !== "resource" && kind !== "output" && kind !== "check" && kind !== "var") return [];
  const objects = list(fields.objects, "objects").map((each) => {
    const { object_addr, status, failure_messages } = members(each, "objects");
    const failures = list(failure_messages, "failure_messages").map((message) => text(message, "failure_messages"));
    return { address: text(object_addr, "object_addr"), status: readStatus(status), failures };
  });
  const [address, status] = [text(fields.config_addr, "config_addr"), readStatus(fields.status)];
  return [{ kind, address, status, ...((objects.length > 0 || status !== "unknown") && { objects }) }];
}

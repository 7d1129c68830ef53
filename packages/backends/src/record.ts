import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DiagnosticError, errorOf } from "@yuba/diagnostics";
import { describeFailure } from "@yuba/net";
import { JsonNumber, parseJson, stringifyJson, type Json } from "@yuba/values";
import { isLaterArgument } from "./later-arguments.js";

/** The backend that `init` last set up, as OpenTofu keeps it in `.terraform/terraform.tfstate`. */
export interface BackendRecord {
  readonly type: string;
  /** The whole configuration, `-backend-config` included: `valueToJson(config, blockType(schema))`. */
  readonly config: Json;
  /** From `backendHash`. */
  readonly hash: number;
}

const FILE = "terraform.tfstate";
const FORMAT = 3;

/** Nothing if no backend is set up. Throws a `DiagnosticError` if the file is damaged. */
export function readBackendRecord(dataDirectory: string): BackendRecord | undefined {
  const path = join(dataDirectory, FILE);
  try {
    const text = readFileSync(path, "utf8");
    return text.trim() ? parseRecord(parseJson(text)) : undefined;
  } catch (cause) {
    if (["ENOENT", "ENOTDIR"].includes((cause as NodeJS.ErrnoException).code ?? "")) return undefined;
    const detail = `${path} cannot be read: ${describeFailure(cause)}. It holds no state, only the backend's settings. Remove it and run "yuba init".`;
    throw new DiagnosticError(errorOf("not-initialized", "Unreadable backend record", detail));
  }
}

function parseRecord(json: Json): BackendRecord | undefined {
  const whole = (item: Json | undefined): number => (item instanceof JsonNumber ? Number(item.text) : 0);
  if (!(json instanceof Map)) throw new Error("it is not a JSON object");
  if (whole(json.get("version")) > FORMAT) throw new Error("its format is not one that Yuba knows");
  const backend = json.get("backend") ?? null;
  if (backend === null) return undefined;
  const type = backend instanceof Map ? backend.get("type") : undefined;
  if (!(backend instanceof Map) || typeof type !== "string") throw new Error("its backend has no type");
  return type ? { type, config: backend.get("config") ?? new Map(), hash: whole(backend.get("hash")) } : undefined;
}

function withoutUnsetLater({ type, config }: BackendRecord): Json {
  if (!(config instanceof Map)) return config;
  return new Map([...config].filter(([name, item]) => item !== null || !isLaterArgument(type, name)));
}

/** With no record, notes that there is no backend any more. The file is private, as it may hold credentials. */
export function writeBackendRecord(dataDirectory: string, record: BackendRecord | undefined): void {
  const lineage = (require("node:crypto") as typeof import("node:crypto")).randomUUID();
  const content = {
    version: FORMAT,
    serial: 1,
    lineage,
    ...(record && { backend: { type: record.type, config: withoutUnsetLater(record), hash: record.hash } }),
    modules: [{ path: ["root"], outputs: {}, resources: {}, depends_on: [] }],
  };
  const draft = join(dataDirectory, `${FILE}.${lineage}`);
  mkdirSync(dataDirectory, { recursive: true });
  try {
    writeFileSync(draft, `${stringifyJson(content, 4)}\n`, { mode: 0o600 });
    renameSync(draft, join(dataDirectory, FILE));
  } finally {
    rmSync(draft, { force: true });
  }
}

import { join } from "node:path";
import { formatModuleSource, parseConstraints, parseModuleSource, parseVersion, satisfies } from "@yuba/config";
import { readText, writeWhole } from "../disk.js";
import { failAs } from "../failure.js";
import type { Place } from "../options.js";

/** One call, under the field names of `modules.json`. `Dir` is relative to the working directory, or absolute. */
export interface ModuleRecord {
  readonly Key: string;
  readonly Source: string;
  readonly Version?: string;
  readonly Dir: string;
}

export type Manifest = Map<string, ModuleRecord>;

const manifestPath = ({ dataDirectory }: Place): string => join(dataDirectory, "modules", "modules.json");

export function readManifest(place: Place): Manifest {
  const path = manifestPath(place);
  const text = readText(path) || "{}";
  try {
    const records = (JSON.parse(text) as { Modules?: ModuleRecord[] }).Modules ?? [];
    if (records.every(isRecord)) return new Map(records.map((record) => [record.Key, record]));
  } catch {
    // Reported below, like any other damage.
  }
  return failAs(
    "not-initialized",
    "Damaged list of modules",
    `${path} cannot be read. Remove it, and run "yuba init".`,
  );
}

function isRecord({ Key, Source, Version, Dir }: ModuleRecord): boolean {
  return (
    [Key, Source, Dir].every((field) => typeof field === "string") && (!Version || !!parseVersion(Version, "module"))
  );
}

export function writeManifest(place: Place, manifest: Manifest): Promise<void> {
  const all = new Map(manifest).set("", { Key: "", Source: "", Dir: "." });
  return writeWhole(
    manifestPath(place),
    JSON.stringify({ Modules: [...all.keys()].sort().map((key) => all.get(key)) }),
  );
}

/** Another tool may have recorded the same source in another spelling. */
export function sameSource(recorded: string, written: string): boolean {
  const normal = (text: string): string => {
    const source = parseModuleSource(text).value;
    return source ? formatModuleSource(source) : text;
  };
  return recorded === written || normal(recorded) === normal(written);
}

export function versionFits(version: string | undefined, constraint: string | undefined): boolean {
  if (!constraint) return true;
  const [parsed, constraints] = [parseVersion(version ?? "", "module"), parseConstraints(constraint, "module")];
  return parsed !== undefined && constraints !== undefined && satisfies(parsed, constraints, "module");
}

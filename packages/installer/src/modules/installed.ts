import { resolve } from "node:path";
import type { ModuleRequest, ModuleResolver, ResolvedModule } from "@yuba/config";
import { diagnosticsOf, errorOf, type Diagnostic, type Result } from "@yuba/diagnostics";
import { isDirectory } from "../disk.js";
import { withoutSecrets } from "../failure.js";
import type { Place } from "../options.js";
import { readManifest, sameSource, versionFits, type Manifest, type ModuleRecord } from "./manifest.js";

const REMEDY = 'Run "yuba init" to install the modules that this configuration needs.';

/** Resolves calls to what `init` installed, and refuses those that have changed since. Uses no network. */
export async function installedModules(place: Place): Promise<ModuleResolver> {
  let manifest: Manifest | undefined;
  return {
    async resolve(request) {
      try {
        return find(request, (manifest ??= readManifest(place)), place);
      } catch (thrown) {
        return { value: undefined, diagnostics: diagnosticsOf(thrown) };
      }
    },
  };
}

export function resolved({ Dir, Version }: ModuleRecord): ResolvedModule {
  return { directory: Dir, ...(Version && { version: Version }) };
}

function find({ path, call }: ModuleRequest, manifest: Manifest, place: Place): Result<ResolvedModule | undefined> {
  const record = manifest.get(path.join("."));
  const diagnostics: Diagnostic[] = [];
  if (record && !sameSource(record.Source, call.source)) {
    const detail = `Module "${call.name}" was installed from "${withoutSecrets(record.Source)}". ${REMEDY}`;
    diagnostics.push(errorOf("not-initialized", "Module was installed from another source", detail, call.sourceRange));
  }
  if (record && !versionFits(record.Version, call.versionConstraint)) {
    const detail = `The installed version (${record.Version ?? "none"}) does not meet "${call.versionConstraint}". ${REMEDY}`;
    diagnostics.push(errorOf("not-initialized", "Installed module version is not allowed", detail, call.sourceRange));
  }
  if (record && isDirectory(resolve(place.directory, record.Dir))) return { value: resolved(record), diagnostics };
  const detail = record ? `The folder ${record.Dir} is gone.` : `Module "${call.name}" has not been installed.`;
  diagnostics.push(errorOf("not-initialized", "Module not installed", `${detail} ${REMEDY}`, call.range));
  return { value: undefined, diagnostics };
}

import { didYouMean, errorOf, type Result } from "@yuba/diagnostics";
import { azurerm } from "./azure/definition.js";
import { consul } from "./consul/definition.js";
import { defineBackend, type BackendDefinition } from "./define.js";
import { gcs } from "./gcs/definition.js";
import { http } from "./http/definition.js";
import { kubernetes } from "./kubernetes/definition.js";
import { local } from "./local.js";
import { pg } from "./pg/definition.js";
import { cloud, remote } from "./remote/definition.js";
import { s3 } from "./s3/definition.js";
import type { BackendType } from "./types.js";

const DEFINITIONS: ReadonlyMap<string, () => BackendDefinition> = new Map(
  Object.entries({ local, http, s3, pg, azurerm, gcs, consul, kubernetes, remote, cloud }),
);

/** The backend of that name, or an error that lists those there are. */
export function backendType(name: string): Result<BackendType | undefined> {
  const definition = DEFINITIONS.get(name);
  if (definition) return { value: defineBackend(name, definition()), diagnostics: [] };
  const names = [...DEFINITIONS.keys()];
  const detail = `Yuba does not support the ${JSON.stringify(name)} backend.${didYouMean(name, names)} Its backends are: ${names.join(", ")}.`;
  return {
    value: undefined,
    diagnostics: [errorOf("unsupported-backend", "Unsupported backend type", detail)],
  };
}

// The `remote` backend and the `cloud` block: two ways of naming workspaces on one kind of server.
import { setType, stringType } from "@yuba/values";
import { optional, type BackendDefinition } from "../define.js";
import { serverOf } from "../server.js";
import type { Settings } from "../settings.js";
import { cloudMapping, remoteMapping, type Mapping } from "./mapping.js";

function served(mappingOf: (settings: Settings) => Mapping): Omit<BackendDefinition, "attributes"> {
  return {
    withoutDefault: true,
    identify(settings, workspace) {
      const { hostname, organization, nameOf } = mappingOf(settings);
      return [serverOf(`https://${hostname}`), organization.toLowerCase(), nameOf(workspace)?.toLowerCase()];
    },
    open: async (settings, context) =>
      (await import("./backend.js")).openRemote(settings, mappingOf(settings), context),
  };
}

export const remote = (): BackendDefinition => ({
  attributes: { organization: { type: stringType, required: true }, ...optional(stringType, "hostname token") },
  blocks: { workspaces: { nesting: "single", attributes: optional(stringType, "name prefix") } },
  check(checks) {
    checks.notEmpty("organization");
    checks.exclusive("workspaces.name", "workspaces.prefix");
  },
  ...served(remoteMapping),
});

export const cloud = (): BackendDefinition => ({
  attributes: optional(stringType, "hostname organization token"),
  blocks: {
    workspaces: {
      nesting: "single",
      attributes: { ...optional(stringType, "name project"), tags: setType(stringType) },
    },
  },
  check: (checks) => checks.exclusive("workspaces.name", "workspaces.tags"),
  sameStoresAs: "remote",
  ...served(cloudMapping),
});

import { boolType, listType, mapType, stringType } from "@yuba/values";
import { optional, type BackendDefinition } from "../define.js";
import { serverOf } from "../server.js";
import { namespaceOf, secretName } from "./names.js";

const required = { type: stringType, required: true };

export const kubernetes = (): BackendDefinition => ({
  attributes: {
    secret_suffix: required,
    labels: mapType(stringType),
    config_paths: listType(stringType),
    ...optional(stringType, "namespace host username password token client_certificate client_key"),
    ...optional(stringType, "cluster_ca_certificate config_path config_context"),
    ...optional(stringType, "config_context_auth_info config_context_cluster"),
    ...optional(boolType, "in_cluster_config load_config_file insecure"),
  },
  blocks: {
    exec: {
      nesting: "list",
      maxItems: 1,
      attributes: { api_version: required, command: required, env: mapType(stringType), args: listType(stringType) },
    },
  },
  check(checks) {
    const problem = "must be at most 63 small letters, digits, dashes and dots, with a letter or digit at each end";
    checks.expect("secret_suffix", (suffix) => /^[a-z\d]([a-z\d.-]{0,61}[a-z\d])?$/.test(suffix), problem);
  },
  async identify(settings, workspace) {
    const { server } = await (await import("./cluster.js")).clusterOf(settings);
    const path = server.pathname.replace(/\/$/, "");
    return [serverOf(server.href), path, namespaceOf(settings), secretName(settings, workspace)];
  },
  open: async (settings) => (await import("./backend.js")).openKubernetes(settings),
});

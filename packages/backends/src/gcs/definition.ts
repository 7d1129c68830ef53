import { posix } from "node:path";
import { listType, stringType } from "@yuba/values";
import { optional, type BackendDefinition } from "../define.js";
import { serverOf } from "../server.js";

export const gcs = (): BackendDefinition => ({
  attributes: {
    bucket: { type: stringType, required: true },
    ...optional(stringType, "prefix credentials access_token impersonate_service_account"),
    ...optional(stringType, "encryption_key kms_encryption_key storage_custom_endpoint universe_domain"),
    impersonate_service_account_delegates: listType(stringType),
  },
  sdk: ["google-auth-library@9"],
  check(checks) {
    checks.notEmpty("bucket");
    checks.exclusive("encryption_key", "kms_encryption_key");
  },
  identify(settings, workspace) {
    const endpoint = settings.text(
      "storage_custom_endpoint",
      "GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT",
      "GOOGLE_STORAGE_CUSTOM_ENDPOINT",
    );
    const server = endpoint && serverOf(endpoint);
    return [
      server?.endsWith(".googleapis.com") ? undefined : server,
      settings.text("bucket"),
      posix.join("/", settings.text("prefix") ?? "", workspace),
    ];
  },
  open: async (settings) => (await import("./backend.js")).openGcs(settings),
});

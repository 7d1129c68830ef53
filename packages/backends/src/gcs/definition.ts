import { listType, stringType } from "@yuba/values";
import { optional, type BackendDefinition } from "../define.js";

export const gcs = (): BackendDefinition => ({
  attributes: {
    bucket: { type: stringType, required: true },
    ...optional(stringType, "prefix credentials access_token impersonate_service_account"),
    ...optional(stringType, "encryption_key kms_encryption_key storage_custom_endpoint universe_domain"),
    impersonate_service_account_delegates: listType(stringType),
  },
  check(checks) {
    checks.notEmpty("bucket");
    checks.exclusive("encryption_key", "kms_encryption_key");
  },
  open: async (settings) => (await import("./backend.js")).openGcs(settings),
});

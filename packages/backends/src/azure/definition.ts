import { DEFAULT_WORKSPACE } from "@yuba/state";
import { boolType, numberType, stringType } from "@yuba/values";
import { optional, type BackendDefinition } from "../define.js";

const required = { type: stringType, required: true };

export const azurerm = (): BackendDefinition => ({
  attributes: {
    storage_account_name: required,
    container_name: required,
    key: required,
    timeout_seconds: numberType,
    ...optional(
      stringType,
      "metadata_host environment access_key sas_token resource_group_name subscription_id tenant_id",
    ),
    ...optional(stringType, "client_id client_id_file_path client_secret client_secret_file_path"),
    ...optional(stringType, "client_certificate client_certificate_password client_certificate_path"),
    ...optional(stringType, "oidc_token oidc_token_file_path oidc_request_url oidc_request_token"),
    ...optional(boolType, "snapshot use_msi use_oidc use_aks_workload_identity use_azuread_auth use_cli"),
    ...optional(stringType, "msi_endpoint", { deprecated: true }),
    ...optional(stringType, "endpoint ado_service_connection_id encryption_scope"),
    customer_provided_key: { type: stringType, sensitive: true },
  },
  sdk: ["@azure/identity@4.13.1", "@azure/storage-blob@12.32", "node-forge@1"],
  check(checks) {
    checks.notEmpty("key");
    checks.exclusive("customer_provided_key", "encryption_scope");
    checks.exclusive("environment", "metadata_host");
    checks.expect(
      "storage_account_name",
      (name) => /^[0-9a-z]{3,24}$/.test(name),
      "must be 3 to 24 small letters and digits",
    );
    const isContainer = (name: string): boolean => /^(?=.{3,63}$)[0-9a-z]+(-[0-9a-z]+)*$/.test(name);
    checks.expect(
      "container_name",
      isContainer,
      "must be 3 to 63 small letters and digits, with single dashes between them",
    );
    if (checks.text("endpoint")) {
      checks.warn(
        "endpoint",
        "Deprecated backend argument",
        'has no effect, as in OpenTofu; use "environment" or "metadata_host"',
      );
    }
  },
  identify: (settings, workspace) => [
    settings.text("storage_account_name"),
    settings.text("container_name"),
    settings.text("key") + (workspace === DEFAULT_WORKSPACE ? "" : `env:${workspace}`),
  ],
  open: async (settings) => (await import("./backend.js")).openAzure(settings),
});

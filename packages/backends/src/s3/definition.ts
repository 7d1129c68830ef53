import { boolType, mapType, numberType, setType, stringType } from "@yuba/values";
import { AWS_SDK, awsAttributes, checkAws } from "../aws/arguments.js";
import { endpointOf, Profiles } from "../aws/profiles.js";
import { optional, type Attributes, type BackendDefinition } from "../define.js";
import { serverOf } from "../server.js";
import { keyOf } from "./keys.js";

const deprecated = { deprecated: true } as const;

const flatRole = (): Attributes => ({
  ...optional(stringType, "role_arn session_name external_id assume_role_policy", deprecated),
  ...optional(setType(stringType), "assume_role_policy_arns assume_role_transitive_tag_keys", deprecated),
  ...optional(numberType, "assume_role_duration_seconds", deprecated),
  ...optional(mapType(stringType), "assume_role_tags", deprecated),
});

export const s3 = (): BackendDefinition => ({
  attributes: {
    ...awsAttributes(),
    ...flatRole(),
    bucket: { type: stringType, required: true },
    key: { type: stringType, required: true },
    sse_customer_key: { type: stringType, sensitive: true },
    endpoints: { nesting: "single", attributes: optional(stringType, "s3 iam sts dynamodb") },
    ...optional(stringType, "acl kms_key_id dynamodb_table workspace_key_prefix"),
    ...optional(boolType, "encrypt skip_region_validation use_path_style skip_s3_checksum use_lockfile"),
    ...optional(mapType(stringType), "state_tags lock_tags"),
    ...optional(stringType, "endpoint dynamodb_endpoint iam_endpoint sts_endpoint shared_credentials_file", deprecated),
    ...optional(boolType, "force_path_style", deprecated),
  },
  sdk: [...AWS_SDK, "@aws-sdk/client-dynamodb@3", "@aws-sdk/client-s3@3"],
  check(checks) {
    checkAws(checks);
    checks.notEmpty("bucket", "key");
    for (const name of ["key", "workspace_key_prefix"]) {
      checks.expect(name, (text) => !/^\/|\/$/.test(text), 'must not start or end with "/"');
    }
    checks.exclusive("kms_key_id", "sse_customer_key");
    checks.exclusive("shared_credentials_files", "shared_credentials_file");
    checks.exclusive("use_path_style", "force_path_style");
    checks.exclusive("endpoints.s3", "endpoint");
    for (const service of ["iam", "sts", "dynamodb"]) checks.exclusive(`endpoints.${service}`, `${service}_endpoint`);
    for (const name of Object.keys(flatRole())) checks.exclusive("assume_role", name);
    const encrypt = checks.value("encrypt");
    for (const name of ["kms_key_id", "sse_customer_key"]) {
      if (checks.text(name) && (!encrypt || (encrypt.kind === "bool" && !encrypt.value))) {
        checks.warn(name, "Encryption key is not used", 'has no effect until "encrypt" is true');
      }
    }
  },
  identify(settings, workspace) {
    const endpoint = endpointOf("s3", settings, new Profiles(settings));
    const server = endpoint && serverOf(endpoint);
    // A bucket's name is its own in all of AWS, whichever endpoint leads to it.
    return [
      server && !/\.(amazonaws\.com(\.cn)?|api\.aws)$/.test(server) ? server : undefined,
      settings.text("bucket"),
      keyOf(settings, workspace),
    ];
  },
  open: async (settings) => (await import("./backend.js")).openS3(settings),
});

import { boolType, mapType, numberType, parseDuration, setType, stringType } from "@yuba/values";
import type { Checks } from "../checks.js";
import { optional, type Attributes } from "../define.js";

/** The packages that signing in needs. */
export const AWS_SDK = ["@aws-sdk/client-sts@3", "@aws-sdk/core@3", "@aws-sdk/credential-providers@3"];

/** The arguments that say who signs in to AWS, and how it is reached. */
export function awsAttributes(): Attributes {
  const names = setType(stringType);
  const session = { ...optional(stringType, "duration policy session_name"), policy_arns: names };
  return {
    ...optional(stringType, "region sts_region access_key secret_key token profile retry_mode custom_ca_bundle"),
    ...optional(
      stringType,
      "http_proxy https_proxy no_proxy ec2_metadata_service_endpoint ec2_metadata_service_endpoint_mode",
    ),
    ...optional(boolType, "skip_credentials_validation skip_metadata_api_check skip_requesting_account_id"),
    ...optional(boolType, "insecure use_dualstack_endpoint use_fips_endpoint"),
    ...optional(names, "shared_credentials_files shared_config_files allowed_account_ids forbidden_account_ids"),
    max_retries: numberType,
    assume_role: {
      nesting: "single",
      attributes: {
        ...session,
        role_arn: { type: stringType, required: true },
        external_id: stringType,
        tags: mapType(stringType),
        transitive_tag_keys: names,
      },
    },
    assume_role_with_web_identity: {
      nesting: "single",
      attributes: {
        ...session,
        ...optional(stringType, "role_arn web_identity_token_file"),
        web_identity_token: { type: stringType, sensitive: true },
      },
    },
  };
}

export function checkAws(checks: Checks): void {
  checks.exclusive("allowed_account_ids", "forbidden_account_ids");
  checks.exclusive(
    "assume_role_with_web_identity.web_identity_token",
    "assume_role_with_web_identity.web_identity_token_file",
  );
  checks.expect("retry_mode", (mode) => /^(standard|adaptive)$/i.test(mode), 'must be "standard" or "adaptive"');
  checks.expect("ec2_metadata_service_endpoint_mode", (mode) => /^(ipv[46])?$/i.test(mode), 'must be "IPv4" or "IPv6"');
  const isSessionLength = (text: string): boolean => secondsOf(text) >= 900 && secondsOf(text) <= 43_200;
  for (const role of ["assume_role", "assume_role_with_web_identity"]) {
    checks.expect(`${role}.role_arn`, (arn) => /^arn:[^:]+:[^:]*:[^:]*:[^:]*:.+/.test(arn), "must be an ARN");
    checks.expect(`${role}.duration`, isSessionLength, 'must be from "15m" to "12h"');
  }
}

/** A duration such as `1h30m`; NaN if it is not one. */
export function secondsOf(duration: string): number {
  return Math.round(Number(parseDuration(duration)) / 1e9);
}

import { DiagnosticError, hasErrors } from "@yuba/diagnostics";
import type { AttributeDefinition } from "@yuba/providers";
import type { Value } from "@yuba/values";
import { Checks } from "../checks.js";
import { Settings } from "../settings.js";
import type { BackendContext } from "../types.js";
import { AWS_SDK, awsAttributes, checkAws } from "./arguments.js";

export interface AwsConnection {
  /** For the constructor of the AWS SDK's client of a service, such as `kms`. */
  options(service: string): Promise<object>;
  close(): Promise<void>;
}

/** The s3 backend's way of signing in to AWS, for others that need it: give it to `loadEncryption` as `aws`. */
export const awsAccess = {
  packages: AWS_SDK as readonly string[],
  attributes: (): Readonly<Record<string, AttributeDefinition>> => awsAttributes(),

  /** `config` holds those attributes, and may hold an object `endpoints` with a URL for each service. */
  async connect(
    config: Value,
    context: Pick<BackendContext, "directory" | "env" | "homeDirectory">,
  ): Promise<AwsConnection> {
    const checks = new Checks(config, "the AWS settings");
    checkAws(checks);
    if (hasErrors(checks.diagnostics)) throw new DiagnosticError(checks.diagnostics);
    return (await import("./connect.js")).connectAws(new Settings(config, context));
  },
};

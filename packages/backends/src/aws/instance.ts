import type { Settings } from "../settings.js";
import type { Credentials } from "./types.js";

const IPV6_SERVICE = "http://[fd00:ec2::254]";
const ROLES = "/latest/meta-data/iam/security-credentials/";

/** The credentials of an EC2 machine's role; nothing elsewhere, or where the look-up is turned off. */
export async function instanceCredentials(settings: Settings): Promise<Credentials | undefined> {
  if (settings.flag("skip_metadata_api_check", "AWS_EC2_METADATA_DISABLED")) return undefined;
  const mode = settings.text("ec2_metadata_service_endpoint_mode", "AWS_EC2_METADATA_SERVICE_ENDPOINT_MODE");
  const endpoint =
    settings.text("ec2_metadata_service_endpoint", "AWS_EC2_METADATA_SERVICE_ENDPOINT") ??
    (mode?.toLowerCase() === "ipv6" ? IPV6_SERVICE : undefined);
  if (endpoint) return fromEndpoint(endpoint);
  const { fromInstanceMetadata } = await import("@aws-sdk/credential-providers");
  return fromInstanceMetadata({ maxRetries: 1 })().catch(() => undefined);
}

/** The SDK takes an endpoint only from the process's environment. */
async function fromEndpoint(endpoint: string): Promise<Credentials> {
  async function ask(method: string, path: string, headers: Record<string, string>): Promise<string> {
    const request = fetch(new URL(path, endpoint), {
      method,
      headers,
      redirect: "error",
      signal: AbortSignal.timeout(5000),
    });
    const response = await request.catch(() => undefined);
    if (!response?.ok) throw new Error(`The EC2 metadata service at ${endpoint} gave no credentials`);
    return response.text();
  }
  const token = await ask("PUT", "/latest/api/token", { "x-aws-ec2-metadata-token-ttl-seconds": "60" });
  const headers = { "x-aws-ec2-metadata-token": token };
  const role = (await ask("GET", ROLES, headers)).trim();
  type Given = Record<"AccessKeyId" | "SecretAccessKey" | "Token" | "Expiration", string>;
  const given = JSON.parse(await ask("GET", ROLES + role, headers)) as Given;
  return {
    accessKeyId: given.AccessKeyId,
    secretAccessKey: given.SecretAccessKey,
    sessionToken: given.Token,
    expiration: new Date(given.Expiration),
  };
}

import { state as sdkState } from "@aws-sdk/core/client";
import type { Settings } from "../settings.js";
import { credentialsFor } from "./credentials.js";
import { endpointOf, Profiles } from "./profiles.js";
import type { ClientOptions } from "./types.js";

export interface Connection {
  options(service: string): Promise<ClientOptions>;
  close(): Promise<void>;
}

/** Signs in, and checks the account if the settings limit it. */
export async function connectAws(given: Settings): Promise<Connection> {
  // The SDK would tell Yuba's users, on every run, which Node.js its own future versions need.
  sdkState.warningEmitted = true;
  const region = given.text("region", "AWS_REGION", "AWS_DEFAULT_REGION");
  if (!region) throw new Error('Set "region", AWS_REGION or AWS_DEFAULT_REGION');
  const profiles = new Profiles(given);
  const settings = given.withVariables(variablesOf(profiles));
  const ca = settings.file("custom_ca_bundle", "AWS_CA_BUNDLE")?.toString();
  const client = settings.httpClient({ ca, insecure: settings.flag("insecure") });
  const agent = await client.agent();
  const common = {
    requestHandler: { httpAgent: agent, httpsAgent: agent, connectionTimeout: 30_000, socketTimeout: 120_000 },
    maxAttempts: Math.max(1, settings.count("max_retries", "AWS_MAX_ATTEMPTS") ?? 5),
    retryMode: settings.text("retry_mode", "AWS_RETRY_MODE")?.toLowerCase(),
    // The SDK would look for them in the process's own environment and files.
    ignoreConfiguredEndpointUrls: true,
  };
  const unsigned = (service: string): ClientOptions => {
    const endpoint = endpointOf(service, settings, profiles);
    return {
      ...common,
      endpoint,
      region: (service === "sts" && settings.text("sts_region")) || region,
      // The SDK refuses these beside an endpoint, which already says where to go.
      useFipsEndpoint: !endpoint && settings.flag("use_fips_endpoint", "AWS_USE_FIPS_ENDPOINT") === true,
      useDualstackEndpoint: !endpoint && settings.flag("use_dualstack_endpoint", "AWS_USE_DUALSTACK_ENDPOINT") === true,
    };
  };
  try {
    const credentials = await credentialsFor(settings, profiles, unsigned("sts"));
    await credentials();
    await checkAccount(settings, { ...unsigned("sts"), credentials });
    return { options: async (service) => ({ ...unsigned(service), credentials }), close: () => client.close() };
  } catch (cause) {
    await client.close();
    throw cause;
  }
}

/** Each of these keys of a profile stands in for the variable of the same name. */
function variablesOf({ selected }: Profiles): Record<string, string | undefined> {
  const keys = "ca_bundle max_attempts retry_mode use_fips_endpoint use_dualstack_endpoint";
  return Object.fromEntries(keys.split(" ").map((key) => [`AWS_${key.toUpperCase()}`, selected?.get(key)]));
}

async function checkAccount(settings: Settings, options: ClientOptions): Promise<void> {
  const [allowed, forbidden] = [settings.list("allowed_account_ids"), settings.list("forbidden_account_ids")];
  if (allowed.length + forbidden.length === 0) return;
  const { STS } = await import("@aws-sdk/client-sts");
  const { Account: account } = await new STS(options).getCallerIdentity({});
  if (!account || forbidden.includes(account) || (allowed.length > 0 && !allowed.includes(account))) {
    throw new Error(
      `The AWS account ${account} is ruled out by "${allowed.length > 0 ? "allowed" : "forbidden"}_account_ids"`,
    );
  }
}

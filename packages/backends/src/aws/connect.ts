import { state as sdkState } from "@aws-sdk/core/client";
import { NodeHttpHandler } from "@smithy/node-http-handler";
import { Agents } from "../agents.js";
import { SILENCE_MS } from "../http/client.js";
import { endpointOf } from "./arguments.js";
import type { Settings } from "../settings.js";
import { credentialsFor, profileOf } from "./credentials.js";
import type { ClientOptions } from "./types.js";

export interface Connection {
  options(service: string): Promise<ClientOptions>;
  close(): void;
}

/** Signs in, and checks the account if the settings limit it. */
export async function connectAws(settings: Settings): Promise<Connection> {
  // The SDK would tell Yuba's users, on every run, which Node.js its own future versions need.
  sdkState.warningEmitted = true;
  const region = settings.text("region", "AWS_REGION", "AWS_DEFAULT_REGION");
  if (!region) throw new Error('Set "region", AWS_REGION or AWS_DEFAULT_REGION');
  const ca = settings.file("custom_ca_bundle", "AWS_CA_BUNDLE");
  const agents = new Agents(settings, { ca, rejectUnauthorized: !settings.flag("insecure") });
  const common = {
    profile: profileOf(settings),
    requestHandler: handlerOver(agents),
    maxAttempts: Math.max(1, settings.count("max_retries", "AWS_MAX_ATTEMPTS") ?? 5),
    retryMode: settings.text("retry_mode", "AWS_RETRY_MODE")?.toLowerCase(),
  };
  const unsigned = (service: string): ClientOptions => {
    const endpoint = endpointOf(service, settings);
    return {
      ...common,
      endpoint,
      region: (service === "sts" && settings.text("sts_region")) || region,
      // The SDK refuses these beside an endpoint, which already says where to go.
      useFipsEndpoint: endpoint ? false : settings.flag("use_fips_endpoint", "AWS_USE_FIPS_ENDPOINT"),
      useDualstackEndpoint: endpoint ? false : settings.flag("use_dualstack_endpoint", "AWS_USE_DUALSTACK_ENDPOINT"),
    };
  };
  try {
    const credentials = await credentialsFor(settings, unsigned("sts"));
    await credentials();
    await checkAccount(settings, { ...unsigned("sts"), credentials });
    return { options: async (service) => ({ ...unsigned(service), credentials }), close: () => agents.close() };
  } catch (cause) {
    agents.close();
    throw cause;
  }
}

function handlerOver(agents: Agents): Pick<NodeHttpHandler, "handle"> & ClientOptions["requestHandler"] {
  return {
    async handle(...[request, options]: Parameters<NodeHttpHandler["handle"]>) {
      const agent = await agents.for(new URL(`${request.protocol}//${request.hostname}:${request.port ?? ""}`));
      const timeouts = { connectionTimeout: 30_000, socketTimeout: SILENCE_MS };
      return new NodeHttpHandler({ httpAgent: agent, httpsAgent: agent, ...timeouts }).handle(request, options);
    },
  };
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

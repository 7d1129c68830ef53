import { GoogleAuth, Impersonated, OAuth2Client, type AuthClient, type JWTInput } from "google-auth-library";
import type { HttpClient } from "@yuba/net";
import type { Settings } from "../settings.js";

export interface Identity {
  readonly token: string | undefined;
  readonly impersonated: string | undefined;
  /** What an impersonated account's token is good for. */
  readonly scope: string;
  readonly universeDomain: string | undefined;
}

/** Gives the headers that sign a request, renewed as they expire. */
export async function signIn(
  settings: Settings,
  identity: Identity,
  client: HttpClient,
): Promise<() => Promise<Record<string, string>>> {
  const { token, impersonated: targetPrincipal, universeDomain } = identity;
  const options = { universeDomain, transporterOptions: { agent: await client.agent() } };
  let signer: AuthClient = token
    ? new OAuth2Client({ ...options, credentials: { access_token: token } })
    : await new GoogleAuth({
        credentials: credentialsOf(settings),
        scopes: "https://www.googleapis.com/auth/cloud-platform",
        // Objects need no project, and with none the library would go looking for one.
        projectId: "-",
        clientOptions: options,
      }).getClient();
  // A federated identity exchanges its token through an inner client, which is not handed these options.
  Object.assign((signer as { stsCredential?: object }).stsCredential ?? {}, { transporter: signer.transporter });
  if (targetPrincipal) {
    const delegates = settings
      .list("impersonate_service_account_delegates")
      .map((email) => `projects/-/serviceAccounts/${email}`);
    const targetScopes = [identity.scope];
    signer = new Impersonated({ ...options, sourceClient: signer, targetPrincipal, delegates, targetScopes });
  }
  return async () => {
    const headers = Object.entries(await signer.getRequestHeaders());
    return Object.fromEntries(headers.map(([name, value]) => [name.toLowerCase(), value]));
  };
}

function credentialsOf(settings: Settings): JWTInput | undefined {
  const given = settings.textOrContents(
    "credentials",
    "GOOGLE_BACKEND_CREDENTIALS",
    "GOOGLE_CREDENTIALS",
    "GOOGLE_APPLICATION_CREDENTIALS",
  );
  try {
    return given ? (JSON.parse(given) as JWTInput) : undefined;
  } catch {
    throw new Error('"credentials" is neither JSON nor the path of a JSON file');
  }
}

import { existsSync, readFileSync } from "node:fs";
import { IdempotencyStrategy, Storage } from "@google-cloud/storage";
import { GoogleAuth, Impersonated, OAuth2Client, type AuthClient, type JWTInput } from "google-auth-library";
import type { Settings } from "../settings.js";

const SCOPE = "https://www.googleapis.com/auth/";

export async function storageFor(settings: Settings): Promise<Storage> {
  const universeDomain = settings.text("universe_domain", "GOOGLE_BACKEND_UNIVERSE_DOMAIN");
  const custom = settings.text(
    "storage_custom_endpoint",
    "GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT",
    "GOOGLE_STORAGE_CUSTOM_ENDPOINT",
  );
  const emulator = custom ? undefined : settings.variable("STORAGE_EMULATOR_HOST");
  const address = custom ?? emulator ?? `storage.${universeDomain ?? "googleapis.com"}`;
  const url = address.includes("://") ? address : `${emulator ? "http" : "https"}://${address}`;
  if (!URL.canParse(url)) throw new Error('"storage_custom_endpoint" is not a URL');
  const apiEndpoint = url.replace(/(\/storage\/v1(\/b)?)?\/*$/, "");
  const storage = new Storage({
    apiEndpoint,
    universeDomain,
    useAuthWithCustomEndpoint: !emulator,
    authClient: emulator ? new OAuth2Client() : await signIn(settings, universeDomain),
    // Objects need no project, and with none the library would go looking for one.
    projectId: "-",
    retryOptions: { idempotencyStrategy: IdempotencyStrategy.RetryAlways },
  });
  // The library takes this from the process's STORAGE_EMULATOR_HOST, and expects a path there.
  storage.baseUrl = `${apiEndpoint}/storage/v1`;
  return storage;
}

async function signIn(settings: Settings, universeDomain: string | undefined): Promise<AuthClient> {
  const sourceClient = await ownIdentity(settings, universeDomain);
  const variables = ["GOOGLE_BACKEND_IMPERSONATE_SERVICE_ACCOUNT", "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT"];
  const targetPrincipal = settings.text("impersonate_service_account", ...variables);
  if (!targetPrincipal) return sourceClient;
  const delegates = settings
    .list("impersonate_service_account_delegates")
    .map((email) => `projects/-/serviceAccounts/${email}`);
  return new Impersonated({
    sourceClient,
    targetPrincipal,
    delegates,
    targetScopes: [`${SCOPE}devstorage.read_write`],
    universeDomain,
  });
}

async function ownIdentity(settings: Settings, universeDomain: string | undefined): Promise<AuthClient> {
  const token = settings.text("access_token", "GOOGLE_OAUTH_ACCESS_TOKEN");
  if (token) return new OAuth2Client({ credentials: { access_token: token }, universeDomain });
  const given = settings.text(
    "credentials",
    "GOOGLE_BACKEND_CREDENTIALS",
    "GOOGLE_CREDENTIALS",
    "GOOGLE_APPLICATION_CREDENTIALS",
  );
  let credentials: JWTInput | undefined;
  try {
    credentials = given ? (JSON.parse(contentsOf(given, settings)) as JWTInput) : undefined;
  } catch {
    throw new Error('"credentials" is neither JSON nor the path of a JSON file');
  }
  return new GoogleAuth({ credentials, scopes: `${SCOPE}cloud-platform`, projectId: "-", universeDomain }).getClient();
}

/** For the arguments that hold either a text or the path of a file with it. */
export function contentsOf(given: string, settings: Settings): string {
  return existsSync(settings.path(given)) ? readFileSync(settings.path(given), "utf8") : given;
}

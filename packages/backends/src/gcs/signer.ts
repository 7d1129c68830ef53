import type { HttpClient } from "@yuba/net";
import type { Settings } from "../settings.js";

/** Gives the headers that sign a request. Google's library is loaded only if a given token is not enough. */
export async function signerFor(
  scope: string,
  settings: Settings,
  client: HttpClient,
  universeDomain?: string,
): Promise<() => Promise<Record<string, string>>> {
  const token = settings.text("access_token", "GOOGLE_OAUTH_ACCESS_TOKEN");
  const impersonated = settings.text(
    "impersonate_service_account",
    "GOOGLE_BACKEND_IMPERSONATE_SERVICE_ACCOUNT",
    "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT",
  );
  if (token && !impersonated) return async () => ({ authorization: `Bearer ${token.trim()}` });
  return (await import("./identity.js")).signIn(settings, { token, impersonated, universeDomain, scope }, client);
}

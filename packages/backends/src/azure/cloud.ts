import type { HttpClient } from "@yuba/net";
import type { Settings } from "../settings.js";
import { fetchJson } from "./network.js";

export interface Cloud {
  readonly storageSuffix: string;
  readonly login: string;
  readonly resourceManager: string;
  /** Whom a token for the resource manager is for. */
  readonly audience: string;
}

const known = (storageSuffix: string, login: string, manager: string): Cloud => ({
  storageSuffix,
  login: `https://${login}`,
  resourceManager: `https://${manager}`,
  audience: `https://management.${storageSuffix}`,
});

/** An argument, or the variable that stands for it. */
export function armText(settings: Settings, name: string): string | undefined {
  return settings.text(name, `ARM_${name.toUpperCase()}`);
}

export async function cloudOf(settings: Settings, client: HttpClient): Promise<Cloud> {
  const host = armText(settings, "metadata_host");
  if (host) return describedBy(host, client);
  const name = armText(settings, "environment") ?? "public";
  if (/^(public|global|canary)$/.test(name))
    return known("core.windows.net", "login.microsoftonline.com", "management.azure.com");
  if (/^(usgovernment(l4|l5)?|dod)$/.test(name)) {
    return known("core.usgovcloudapi.net", "login.microsoftonline.us", "management.usgovcloudapi.net");
  }
  if (name === "china") return known("core.chinacloudapi.cn", "login.chinacloudapi.cn", "management.chinacloudapi.cn");
  throw new Error(`"environment" must be public, usgovernment or china, not "${name}"`);
}

async function describedBy(host: string, client: HttpClient): Promise<Cloud> {
  const url = new URL(`https://${host}/metadata/endpoints?api-version=2023-11-01`);
  const { suffixes, authentication, resourceManager } = (await fetchJson('"metadata_host"', { url }, client)) as {
    suffixes?: { storage?: string };
    authentication?: { loginEndpoint?: string; audiences?: string[] };
    resourceManager?: string;
  };
  const [storageSuffix, audience] = [suffixes?.storage, authentication?.audiences?.[0]];
  if (!storageSuffix || !audience) throw new Error('"metadata_host" names no storage suffix or no token audience');
  return {
    storageSuffix,
    audience,
    login: authentication?.loginEndpoint ?? "",
    resourceManager: resourceManager ?? "",
  };
}

import { execFile } from "node:child_process";
import { platform } from "node:os";
import { promisify } from "node:util";
import * as azure from "@azure/identity";
import type { HttpClient } from "@yuba/net";
import type { Settings } from "../settings.js";
import { armText, type Cloud } from "./cloud.js";
import { fetchJson, networkOptions } from "./network.js";

/** The first way of signing in that is set up, in OpenTofu's order. */
export async function signIn(settings: Settings, cloud: Cloud, client: HttpClient): Promise<azure.TokenCredential> {
  const flag = (name: string): boolean | undefined => settings.flag(name, `ARM_${name.toUpperCase()}`);
  const [tenantId, clientId] = [armText(settings, "tenant_id"), textOrFile(settings, "client_id")];
  const network = await networkOptions(client);
  const options = { ...network, authorityHost: cloud.login, disableInstanceDiscovery: true };
  const application = (what: string): [string, string] => {
    if (tenantId && clientId) return [tenantId, clientId];
    throw new Error(`"${what}" needs "tenant_id" and "client_id"`);
  };

  const archive = armText(settings, "client_certificate");
  const bundle = archive
    ? Buffer.from(archive, "base64")
    : settings.file("client_certificate_path", "ARM_CLIENT_CERTIFICATE_PATH");
  if (bundle) {
    const certificate = await pemOf(bundle, armText(settings, "client_certificate_password") ?? "");
    return new azure.ClientCertificateCredential(...application("client_certificate"), { certificate }, options);
  }
  const secret = textOrFile(settings, "client_secret");
  if (secret) return new azure.ClientSecretCredential(...application("client_secret"), secret, options);
  const oidcToken = flag("use_oidc") && oidcSource(settings, client);
  if (oidcToken) return new azure.ClientAssertionCredential(...application("use_oidc"), oidcToken, options);
  if (flag("use_msi")) {
    if (armText(settings, "msi_endpoint") && !settings.variable("MSI_ENDPOINT")) {
      throw new Error('"msi_endpoint" is not supported. Set the MSI_ENDPOINT environment variable');
    }
    return new azure.ManagedIdentityCredential({ ...network, clientId });
  }
  if (flag("use_aks_workload_identity")) {
    return new azure.WorkloadIdentityCredential({
      ...options,
      tenantId: settings.variable("AZURE_TENANT_ID") ?? tenantId,
      clientId: settings.variable("AZURE_CLIENT_ID") ?? clientId,
      tokenFilePath: settings.variable("AZURE_FEDERATED_TOKEN_FILE"),
    });
  }
  if (flag("use_cli") === false) throw new Error('No way of signing in to Azure is set up, and "use_cli" is false');
  // The az program takes a subscription or a tenant, not both.
  const subscription = armText(settings, "subscription_id");
  return new azure.AzureCliCredential(subscription ? { subscription } : { tenantId });
}

/** Asks the resource manager for the storage account's first key. */
export async function accountKey(
  settings: Settings,
  cloud: Cloud,
  client: HttpClient,
  credential: azure.TokenCredential,
): Promise<string> {
  const group = settings.text("resource_group_name");
  const subscription =
    armText(settings, "subscription_id") ??
    (group && credential instanceof azure.AzureCliCredential ? await cliSubscription(settings) : undefined);
  if (!group || !subscription) {
    throw new Error(
      'Set "resource_group_name" and "subscription_id" to look up the access key, or set "use_azuread_auth"',
    );
  }
  const token = await credential.getToken(`${cloud.audience}/.default`);
  const account = [
    "subscriptions",
    subscription,
    "resourceGroups",
    group,
    "providers",
    "Microsoft.Storage",
    "storageAccounts",
    settings.text("storage_account_name")!,
  ];
  const url = new URL(
    `/${account.map(encodeURIComponent).join("/")}/listKeys?api-version=2023-01-01`,
    cloud.resourceManager,
  );
  const request = { method: "POST", url, headers: { authorization: `Bearer ${token?.token}` }, body: Buffer.alloc(0) };
  const { keys } = (await fetchJson("Asked for the account's keys, Azure", request, client)) as {
    keys?: { value?: string }[];
  };
  if (!keys?.[0]?.value) throw new Error("Azure lists no key for the storage account");
  return keys[0].value;
}

async function cliSubscription({ env }: Settings): Promise<string | undefined> {
  const words = ["account", "show", "--query", "id", "--output", "tsv"];
  const run = promisify(execFile)("az", words, { env, shell: platform() === "win32", timeout: 60_000 });
  return (await run.catch(() => undefined))?.stdout.trim();
}

function textOrFile(settings: Settings, name: string, ...fileVariables: string[]): string | undefined {
  const text = armText(settings, name);
  const filed = settings
    .file(`${name}_file_path`, `ARM_${name.toUpperCase()}_FILE_PATH`, ...fileVariables)
    ?.toString()
    .trim();
  if (text && filed && text.trim() !== filed)
    throw new Error(`"${name}" and "${name}_file_path" disagree. Set only one`);
  return text ?? filed;
}

/** In order: an Azure DevOps service connection, a token that was given, and GitHub's way of asking for one. */
function oidcSource(settings: Settings, client: HttpClient): (() => Promise<string>) | undefined {
  const address = settings.text(
    "oidc_request_url",
    "ARM_OIDC_REQUEST_URL",
    "ACTIONS_ID_TOKEN_REQUEST_URL",
    "SYSTEM_OIDCREQUESTURI",
  );
  const bearer = settings.text(
    "oidc_request_token",
    "ARM_OIDC_REQUEST_TOKEN",
    "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
    "SYSTEM_ACCESSTOKEN",
  );
  const authorization = `Bearer ${bearer}`;
  const connection = settings.text(
    "ado_service_connection_id",
    "ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID",
    "ARM_OIDC_AZURE_SERVICE_CONNECTION_ID",
    "AZURESUBSCRIPTION_SERVICE_CONNECTION_ID",
  );
  const pipelines = settings.variable("SYSTEM_OIDCREQUESTURI");
  if (connection && pipelines && bearer) {
    return async () => {
      const url = new URL(pipelines);
      url.searchParams.set("api-version", "7.1");
      url.searchParams.set("serviceConnectionId", connection);
      // Without the second, a refusal comes as a redirect to a page for signing in.
      const headers = { authorization, "x-tfs-fedauthredirect": "Suppress", "content-type": "application/json" };
      const request = { method: "POST", url, headers, body: Buffer.alloc(0) };
      return String((await fetchJson("Azure DevOps", request, client)).oidcToken);
    };
  }
  // The file is read afresh each time, as its token is short-lived.
  const given = (): string | undefined => textOrFile(settings, "oidc_token", "AZURE_FEDERATED_TOKEN_FILE");
  if (given()) return async () => given() ?? "";
  if (!address || !bearer) return undefined;
  return async () => {
    const url = new URL(address);
    if (!url.searchParams.get("audience")) url.searchParams.set("audience", "api://AzureADTokenExchange");
    const headers = { authorization, accept: "application/json; api-version=2.0" };
    return String((await fetchJson('"oidc_request_url"', { url, headers }, client)).value);
  };
}

/** OpenTofu takes a PKCS #12 archive, and Azure's library PEM. */
async function pemOf(archive: Buffer, password: string): Promise<string> {
  const { asn1, pkcs12, pki } = await import("node-forge");
  try {
    const bags = pkcs12
      .pkcs12FromAsn1(asn1.fromDer(archive.toString("binary")), password)
      .safeContents.flatMap(({ safeBags }) => safeBags);
    return (
      pki.privateKeyToPem(bags.find(({ key }) => key)!.key!) +
      pki.certificateToPem(bags.find(({ cert }) => cert)!.cert!)
    );
  } catch (cause) {
    throw new Error(
      '"client_certificate" must be a PKCS #12 archive with an RSA key that "client_certificate_password" opens',
      { cause },
    );
  }
}

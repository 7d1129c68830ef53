// The gcs and azurerm backends' ways of signing in, for key providers and module sources.
import { explainMissingSdk, type HttpClient } from "@yuba/net";
import type { AttributeDefinition } from "@yuba/providers";
import { boolType, listType, objectValue, stringType, type Value } from "@yuba/values";
import { optional } from "./define.js";
import { Settings } from "./settings.js";
import type { BackendContext } from "./types.js";

/** How to get a cloud's access tokens. */
export interface TokenAccess {
  /** The arguments that `headers` reads from `config`. */
  attributes(): Readonly<Record<string, AttributeDefinition>>;
  /** The headers that sign a request for an OAuth scope. Without a `config`, the environment alone decides. */
  headers(
    scope: string,
    context: Pick<BackendContext, "directory" | "env" | "homeDirectory">,
    config?: Value,
  ): Promise<Record<string, string>>;
}

function tokenAccess(
  cloud: string,
  packages: readonly string[],
  attributes: TokenAccess["attributes"],
  sign: (scope: string, settings: Settings, client: HttpClient) => Promise<Record<string, string>>,
): TokenAccess {
  return {
    attributes,
    async headers(scope, context, config = objectValue([])) {
      const settings = new Settings(config, context);
      const client = settings.httpClient();
      try {
        return await sign(scope, settings, client);
      } catch (cause) {
        explainMissingSdk(cause, `Signing in to ${cloud}`, packages);
        throw cause;
      } finally {
        await client.close();
      }
    },
  };
}

/** Signs in to Google Cloud: give it to `loadEncryption` and the installer as `google`. */
export const googleAccess: TokenAccess = tokenAccess(
  "Google Cloud",
  ["google-auth-library@9"],
  () => ({
    ...optional(stringType, "credentials access_token impersonate_service_account"),
    impersonate_service_account_delegates: listType(stringType),
  }),
  async (scope, settings, client) => (await (await import("./gcs/signer.js")).signerFor(scope, settings, client))(),
);

/** Signs in to Azure: give it to `loadEncryption` as `azure`. */
export const azureAccess: TokenAccess = tokenAccess(
  "Azure",
  ["@azure/identity@4.13.1", "node-forge@1"],
  () => ({
    ...optional(stringType, "metadata_host environment subscription_id tenant_id msi_endpoint"),
    ...optional(stringType, "client_id client_id_file_path client_secret client_secret_file_path"),
    ...optional(stringType, "client_certificate client_certificate_password client_certificate_path"),
    ...optional(stringType, "oidc_token oidc_token_file_path oidc_request_url oidc_request_token"),
    ...optional(boolType, "use_msi use_oidc use_aks_workload_identity use_cli"),
  }),
  async (scope, settings, client) => {
    const [{ cloudOf }, { signIn }] = [await import("./azure/cloud.js"), await import("./azure/identity.js")];
    const credential = await signIn(settings, await cloudOf(settings, client), client);
    return { authorization: `Bearer ${(await credential.getToken(scope))?.token}` };
  },
);

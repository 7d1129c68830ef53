import { readFileSync } from "node:fs";
import type { Settings } from "../settings.js";
import { secondsOf } from "./arguments.js";
import { instanceCredentials } from "./instance.js";
import { processCredentials } from "./process.js";
import type { Profiles } from "./profiles.js";
import type { ClientOptions, Credentials } from "./types.js";

type Source = () => Promise<Credentials>;

const RENEW_BEFORE_MS = 300_000;
const providers = () => import("@aws-sdk/credential-providers");

/** The SDK's own chain reads the process's environment, and in another order than OpenTofu, so this one picks. */
export async function credentialsFor(settings: Settings, profiles: Profiles, sts: ClientOptions): Promise<Source> {
  const base = remembered(() => baseCredentials(settings, profiles, sts));
  const nested = settings.has("assume_role");
  const role = nested ? settings.nested("assume_role") : settings;
  const older = nested ? "" : "assume_role_";
  const RoleArn = role.text("role_arn");
  if (!RoleArn) return base;
  const tags = role.entries(`${older}tags`).map(([Key, Value]) => ({ Key, Value }));
  const params = {
    ...sessionOf(role, older),
    RoleArn,
    RoleSessionName: role.text("session_name") ?? `yuba-${Date.now()}`,
    ExternalId: role.text("external_id"),
    Tags: orNothing(tags),
    TransitiveTagKeys: orNothing(role.list(`${older}transitive_tag_keys`)),
  };
  const { STS } = await import("@aws-sdk/client-sts");
  return remembered(async () => granted(await new STS({ ...sts, credentials: base }).assumeRole(params)));
}

async function baseCredentials(settings: Settings, profiles: Profiles, sts: ClientOptions): Promise<Credentials> {
  if (settings.has("assume_role_with_web_identity"))
    return webIdentity(settings.nested("assume_role_with_web_identity"), sts);
  const [key, secret] = [settings.text("access_key"), settings.text("secret_key")];
  if (key && secret) return { accessKeyId: key, secretAccessKey: secret, sessionToken: settings.text("token") };
  if (key || secret) throw new Error('Set both "access_key" and "secret_key", or neither');

  if (!settings.text("profile")) {
    const keys = environmentKeys(settings);
    if (keys) return keys;
    if (settings.variable("AWS_WEB_IDENTITY_TOKEN_FILE"))
      return webIdentity(settings.nested("assume_role_with_web_identity"), sts);
  }
  if (profiles.named && !profiles.selected)
    throw new Error(`There is no AWS profile "${profiles.named}" in ${profiles.paths.join(" or ")}`);
  const found =
    (await profileCredentials({ settings, profiles, sts }, profiles.named ?? "default", [])) ??
    (await containerCredentials(settings)) ??
    (await instanceCredentials(settings));
  if (found) return found;
  throw new Error(
    "No AWS credentials were found in the arguments, the environment, the shared files or a machine's role",
  );
}

function keysOf(accessKeyId?: string, secretAccessKey?: string, sessionToken?: string): Credentials | undefined {
  return accessKeyId && secretAccessKey ? { accessKeyId, secretAccessKey, sessionToken } : undefined;
}

function environmentKeys(settings: Settings): Credentials | undefined {
  return keysOf(
    settings.variable("AWS_ACCESS_KEY_ID", "AWS_ACCESS_KEY"),
    settings.variable("AWS_SECRET_ACCESS_KEY", "AWS_SECRET_KEY"),
    settings.variable("AWS_SESSION_TOKEN"),
  );
}

async function webIdentity(role: Settings, sts: ClientOptions): Promise<Credentials> {
  const RoleArn = role.text("role_arn", "AWS_ROLE_ARN");
  const WebIdentityToken =
    role.text("web_identity_token", "AWS_WEB_IDENTITY_TOKEN") ??
    role.file("web_identity_token_file", "AWS_WEB_IDENTITY_TOKEN_FILE")?.toString().trim();
  if (!RoleArn || !WebIdentityToken)
    throw new Error('A web identity needs "role_arn", and "web_identity_token" or its file');
  const RoleSessionName = role.text("session_name", "AWS_ROLE_SESSION_NAME") ?? `yuba-${Date.now()}`;
  const { STS } = await import("@aws-sdk/client-sts");
  return granted(
    await new STS(sts).assumeRoleWithWebIdentity({
      ...sessionOf(role, ""),
      RoleArn,
      RoleSessionName,
      WebIdentityToken,
    }),
  );
}

/** `older` is the prefix of the deprecated flat arguments. */
function sessionOf(
  role: Settings,
  older: string,
): { DurationSeconds?: number; Policy?: string; PolicyArns?: { arn: string }[] } {
  const duration = role.text("duration");
  return {
    DurationSeconds: duration ? secondsOf(duration) : role.count("assume_role_duration_seconds") || undefined,
    Policy: role.text(`${older}policy`)?.trim(),
    PolicyArns: orNothing(role.list(`${older}policy_arns`).map((arn) => ({ arn }))),
  };
}

function granted({
  Credentials: given,
}: {
  Credentials?: { AccessKeyId?: string; SecretAccessKey?: string; SessionToken?: string; Expiration?: Date };
}): Credentials {
  if (!given?.AccessKeyId || !given.SecretAccessKey) throw new Error("STS gave no credentials for the role");
  return {
    accessKeyId: given.AccessKeyId,
    secretAccessKey: given.SecretAccessKey,
    sessionToken: given.SessionToken,
    expiration: given.Expiration,
  };
}

interface Signing {
  readonly settings: Settings;
  readonly profiles: Profiles;
  readonly sts: ClientOptions;
}

/** Nothing if the profile holds only other settings. `callers` are the profiles that have it as their source. */
async function profileCredentials(
  signing: Signing,
  name: string,
  callers: readonly string[],
): Promise<Credentials | undefined> {
  const { settings, profiles, sts } = signing;
  const get = (key: string): string | undefined => profiles.profile(name)?.get(key);
  const keys = keysOf(get("aws_access_key_id"), get("aws_secret_access_key"), get("aws_session_token"));
  const [RoleArn, source, tokenFile] = [get("role_arn"), get("source_profile"), get("web_identity_token_file")];
  if (keys && (callers.length > 0 || !RoleArn)) return keys;
  if (callers.includes(name)) throw new Error(`The AWS profile "${name}" is its own source`);

  const own = async (): Promise<Credentials | undefined> => {
    if (keys) return keys;
    if (get("sso_account_id") || get("login_session")) {
      // These make clients of their own, with their own region and endpoint.
      const clientConfig = { requestHandler: sts.requestHandler };
      const options = { ...profiles.filesOf(name), profile: name, ignoreCache: true, clientConfig };
      const { fromSSO, fromLoginCredentials } = await providers();
      return (get("sso_account_id") ? fromSSO(options) : fromLoginCredentials(options))();
    }
    const command = get("credential_process");
    return command ? processCredentials(command, settings) : undefined;
  };
  if (!RoleArn) return own();

  if (get("mfa_serial")) throw new Error(`The AWS profile "${name}" needs an MFA code, which cannot be asked for here`);
  const { STS } = await import("@aws-sdk/client-sts");
  const session = {
    RoleArn,
    RoleSessionName: get("role_session_name") ?? `yuba-${Date.now()}`,
    DurationSeconds: Number(get("duration_seconds")) || undefined,
  };
  if (tokenFile && !source) {
    const WebIdentityToken = readFileSync(settings.path(tokenFile), "utf8").trim();
    return granted(await new STS(sts).assumeRoleWithWebIdentity({ ...session, WebIdentityToken }));
  }
  const credentials = await (source && source !== name
    ? profileCredentials(signing, source, [...callers, name])
    : (CREDENTIAL_SOURCES.get(get("credential_source") ?? "") ?? own)(settings));
  if (!credentials) throw new Error(`The AWS profile "${name}" has no credentials to assume its role with`);
  return granted(await new STS({ ...sts, credentials }).assumeRole({ ...session, ExternalId: get("external_id") }));
}

const CREDENTIAL_SOURCES = new Map<string, (settings: Settings) => Promise<Credentials | undefined>>([
  ["Environment", async (settings) => environmentKeys(settings)],
  ["EcsContainer", containerCredentials],
  ["Ec2InstanceMetadata", instanceCredentials],
]);

async function containerCredentials(settings: Settings): Promise<Credentials | undefined> {
  const relative = settings.variable("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
  const full = settings.variable("AWS_CONTAINER_CREDENTIALS_FULL_URI");
  if (!relative && !full) return undefined;
  return (await providers()).fromHttp({
    awsContainerCredentialsRelativeUri: relative,
    awsContainerCredentialsFullUri: full,
    awsContainerAuthorizationToken: settings.variable("AWS_CONTAINER_AUTHORIZATION_TOKEN"),
    awsContainerAuthorizationTokenFile: settings.variable("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"),
  })();
}

function remembered(source: Source): Source {
  let last: Credentials | undefined;
  return async () => {
    if (!last || (last.expiration?.getTime() ?? Infinity) - Date.now() < RENEW_BEFORE_MS) last = await source();
    return last;
  };
}

function orNothing<T>(items: T[]): T[] | undefined {
  return items.length > 0 ? items : undefined;
}

import { existsSync, readFileSync } from "node:fs";
import type { Settings } from "../settings.js";
import { secondsOf } from "./arguments.js";
import { instanceCredentials } from "./instance.js";
import type { ClientOptions, Credentials } from "./types.js";

type Source = () => Promise<Credentials>;

const RENEW_BEFORE_MS = 300_000;
const providers = () => import("@aws-sdk/credential-providers");

export const profileOf = (settings: Settings): string | undefined =>
  settings.text("profile", "AWS_PROFILE", "AWS_DEFAULT_PROFILE");

/** The SDK's own chain reads the process's environment, and in another order than OpenTofu, so this one picks. */
export async function credentialsFor(settings: Settings, sts: ClientOptions): Promise<Source> {
  const base = remembered(() => baseCredentials(settings, sts));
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

async function baseCredentials(settings: Settings, sts: ClientOptions): Promise<Credentials> {
  if (settings.has("assume_role_with_web_identity"))
    return webIdentity(settings.nested("assume_role_with_web_identity"), sts);
  const [key, secret] = [settings.text("access_key"), settings.text("secret_key")];
  if (key && secret) return { accessKeyId: key, secretAccessKey: secret, sessionToken: settings.text("token") };
  if (key || secret) throw new Error('Set both "access_key" and "secret_key", or neither');

  if (!settings.text("profile")) {
    const accessKeyId = settings.variable("AWS_ACCESS_KEY_ID", "AWS_ACCESS_KEY");
    const secretAccessKey = settings.variable("AWS_SECRET_ACCESS_KEY", "AWS_SECRET_KEY");
    if (accessKeyId && secretAccessKey)
      return { accessKeyId, secretAccessKey, sessionToken: settings.variable("AWS_SESSION_TOKEN") };
    if (settings.variable("AWS_WEB_IDENTITY_TOKEN_FILE"))
      return webIdentity(settings.nested("assume_role_with_web_identity"), sts);
  }
  const found =
    (await profileCredentials(settings, sts)) ??
    (await containerCredentials(settings)) ??
    (await instanceCredentials(settings));
  if (found) return found;
  throw new Error(
    "No AWS credentials were found in the arguments, the environment, the shared files or a machine's role",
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

async function profileCredentials(settings: Settings, sts: ClientOptions): Promise<Credentials | undefined> {
  const named = profileOf(settings);
  const profile = named ?? "default";
  const holds = (path: string): boolean =>
    existsSync(path) &&
    [...readFileSync(path, "utf8").matchAll(/^\s*\[\s*(?:profile\s+)?["']?(.*?)["']?\s*\]/gm)].some(
      ([, name]) => name === profile,
    );
  /** The SDK reads one file of each kind. */
  const choose = (argument: string, otherwise: string): string => {
    const paths = (orNothing(settings.list(argument)) ?? [otherwise]).map((path) => settings.path(path));
    const holding = paths.filter(holds);
    if (holding.length > 1) throw new Error(`The profile "${profile}" may be in only one of the "${argument}"`);
    return holding[0] ?? paths[0]!;
  };
  const filepath = choose(
    "shared_credentials_files",
    settings.text("shared_credentials_file", "AWS_SHARED_CREDENTIALS_FILE") ?? "~/.aws/credentials",
  );
  const configFilepath = choose(
    "shared_config_files",
    settings.variable("AWS_SHARED_CONFIG_FILE", "AWS_CONFIG_FILE") ?? "~/.aws/config",
  );
  if (!holds(filepath) && !holds(configFilepath)) {
    if (named) throw new Error(`There is no AWS profile "${named}" in ${filepath} or ${configFilepath}`);
    return undefined;
  }
  // Single sign-on makes its client from these options too, and has a region and an endpoint of its own.
  const { region, endpoint, requestHandler } = sts;
  const { STS } = await import("@aws-sdk/client-sts");
  const source = (await providers()).fromIni({
    profile,
    filepath,
    configFilepath,
    ignoreCache: true,
    clientConfig: { requestHandler },
    roleAssumer: async (credentials, params) => granted(await new STS({ ...sts, credentials }).assumeRole(params)),
    roleAssumerWithWebIdentity: async (params) =>
      granted(await new STS({ region, endpoint, requestHandler }).assumeRoleWithWebIdentity(params)),
  });
  return source().catch((cause: Error) => {
    // A profile may hold nothing but a region.
    if (cause.message.startsWith("Could not resolve credentials using profile")) return undefined;
    throw cause;
  });
}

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

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bytes, folder, lockInfo, open, serve, text } from "./support.js";

const ROLE = "arn:aws:iam::123456789012:role/deploy";
const KEYS = { AWS_ACCESS_KEY_ID: "environment", AWS_SECRET_ACCESS_KEY: "s" };
const Expiration = "2099-01-01T00:00:00Z";
const signer = ({ headers }) => /Credential=([^/]+)/.exec(headers.authorization ?? "")?.[1];
const form = ({ body }) => Object.fromEntries(new URLSearchParams(String(body)));

/** Stands for S3, STS and a machine's credential services at once. */
function answer(request) {
  const { Action } = form(request);
  const path = request.url.pathname;
  if (path.endsWith("/token") || path.endsWith("credentials/")) return [200, "machine"];
  if (/machine|container/.test(path))
    return [200, { AccessKeyId: path.split("/").at(-1), SecretAccessKey: "s", Token: "t", Expiration }];
  if (!Action) return [200];
  const key = `<AccessKeyId>${Action}</AccessKeyId><SecretAccessKey>s</SecretAccessKey><Expiration>${Expiration}</Expiration>`;
  const result = `<Account>123456789012</Account><Credentials>${key}</Credentials>`;
  return [200, `<${Action}Response><${Action}Result>${result}</${Action}Result></${Action}Response>`];
}

async function writeWith(config, env = {}) {
  const [{ url, requests }, directory] = [await serve(answer), folder()];
  mkdirSync(join(directory, ".aws"));
  writeFileSync(join(directory, ".aws/credentials"), "[work]\naws_access_key_id=work\naws_secret_access_key=s\n");
  writeFileSync(
    join(directory, ".aws/config"),
    `[default]\nregion=eu-west-1\n[profile role]\nrole_arn=${ROLE}\nsource_profile=work\n`,
  );
  writeFileSync(join(directory, "token"), "jwt\n");
  const all = { AWS_ENDPOINT_URL: url, AWS_REGION: "eu-west-1", ...(typeof env === "function" ? env(url) : env) };
  const backend = await open("s3", { bucket: "states", key: "a/b.tfstate", use_path_style: true, ...config }, all, {
    directory,
  });
  await backend.store("default").write(bytes("{}"));
  return requests;
}

test.each([
  ["argument", { access_key: "argument", secret_key: "s", profile: "work" }, KEYS],
  ["work", { profile: "work" }, KEYS],
  ["environment", {}, { ...KEYS, AWS_PROFILE: "work" }],
  ["work", {}, { AWS_PROFILE: "work" }],
  ["work", { profile: "work", shared_credentials_files: ["absent", "~/.aws/credentials"] }, {}],
  ["AssumeRole", { profile: "role" }, {}],
  ["AssumeRoleWithWebIdentity", {}, { AWS_ROLE_ARN: ROLE, AWS_WEB_IDENTITY_TOKEN_FILE: "token" }],
  ["AssumeRoleWithWebIdentity", { assume_role_with_web_identity: { role_arn: ROLE, web_identity_token: "jwt" } }, KEYS],
  ["container", {}, (url) => ({ AWS_CONTAINER_CREDENTIALS_FULL_URI: `${url}/container` })],
  ["machine", {}, (url) => ({ AWS_EC2_METADATA_DISABLED: "false", AWS_EC2_METADATA_SERVICE_ENDPOINT: url })],
])("the key %s signs, given %j and %j", async (key, config, env) => {
  expect(signer((await writeWith(config, env)).at(-1))).toBe(key);
});

test.each([
  {
    assume_role: {
      role_arn: ROLE,
      duration: "1h30m",
      external_id: "x",
      session_name: "n",
      tags: { a: "b" },
      policy_arns: [ROLE],
    },
  },
  {
    role_arn: ROLE,
    assume_role_duration_seconds: 5400,
    external_id: "x",
    session_name: "n",
    assume_role_tags: { a: "b" },
    assume_role_policy_arns: [ROLE],
  },
])("a role is assumed once, with all its settings: %#", async (config) => {
  const requests = await writeWith(config, KEYS);
  expect(requests.map(signer)).toEqual(["environment", "AssumeRole"]);
  expect(form(requests[0])).toMatchObject({
    RoleArn: ROLE,
    DurationSeconds: "5400",
    ExternalId: "x",
    RoleSessionName: "n",
    "Tags.member.1.Value": "b",
    "PolicyArns.member.1.arn": ROLE,
  });
});

test.each([
  [{}, {}, "No AWS credentials"],
  [{ profile: "absent" }, KEYS, 'no AWS profile "absent"'],
  [{ access_key: "alone" }, KEYS, '"secret_key"'],
  [{ allowed_account_ids: ["1"] }, KEYS, "allowed_account_ids"],
  [{ forbidden_account_ids: ["123456789012"] }, KEYS, "forbidden_account_ids"],
  [{ region: "moon" }, KEYS, "skip_region_validation"],
  [{ sse_customer_key: "short", encrypt: true }, KEYS, "32 bytes"],
])("%j is refused", (config, env, message) => expect(writeWith(config, env)).rejects.toThrow(message));

test.each([
  [{ encrypt: true }, { "x-amz-server-side-encryption": "AES256" }],
  [
    { encrypt: true, kms_key_id: "alias/k" },
    { "x-amz-server-side-encryption": "aws:kms", "x-amz-server-side-encryption-aws-kms-key-id": "alias/k" },
  ],
  [
    { encrypt: true, sse_customer_key: Buffer.alloc(32).toString("base64") },
    {
      "x-amz-server-side-encryption-customer-key": Buffer.alloc(32).toString("base64"),
      "x-amz-server-side-encryption-customer-key-md5": "cLyPS3KoaSFGi/joRB3OUQ==",
    },
  ],
  [
    { acl: "private", state_tags: { "a b": "c&d" }, allowed_account_ids: ["123456789012"] },
    { "x-amz-acl": "private", "x-amz-tagging": "a+b=c%26d" },
  ],
])("%j reaches the bucket", async (config, headers) => {
  expect((await writeWith(config, KEYS)).at(-1).headers).toMatchObject(headers);
});

test.each([
  [false, ["x-amz-checksum-sha256"]],
  [true, []],
])("with skip_s3_checksum = %p a write has %j", async (skip, names) => {
  const [{ headers }] = await writeWith({ skip_s3_checksum: skip }, KEYS);
  expect(Object.keys(headers).filter((name) => name.startsWith("x-amz-checksum"))).toEqual(names);
});

async function storeWith(files, config = {}, env = {}) {
  const directory = folder();
  mkdirSync(join(directory, ".aws"));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(directory, name), content);
  const settings = { bucket: "states", key: "a", region: "eu-west-1", use_path_style: true, max_retries: 1, ...config };
  // Should an endpoint be missed, the request ends at a proxy on loopback.
  const all = { HTTPS_PROXY: (await serve(() => [502])).url, PATH: process.env.PATH, ...env };
  return (await open("s3", settings, all, { directory })).store("default");
}

test.each([
  ["a profile's endpoint_url", (url) => `[default]\nendpoint_url = ${url} # ours\n`],
  [
    "a service's",
    (url) => `[default]\nendpoint_url=http://127.0.0.1:1\nservices=s\n[services s]\ns3 =\n  endpoint_url = ${url}\n`,
  ],
  ["one in capitals and quotes, with a byte order mark", (url) => `\ufeff[default]\r\nENDPOINT_URL = "${url}"\r\n`],
])("%s is where the state goes", async (_, config) => {
  const { url, requests } = await serve(answer);
  await (await storeWith({ ".aws/config": config(url) }, {}, KEYS)).write(bytes("{}"));
  expect(requests.map(({ url }) => url.pathname)).toEqual(["/states/a"]);
});

test.each([
  ["loud", { ".aws/credentials": `[p]\nAWS_ACCESS_KEY_ID = "loud"\nAWS_SECRET_ACCESS_KEY = 's'\n` }],
  [
    "later",
    {
      ".aws/credentials": "[p]\naws_access_key_id=first\naws_secret_access_key=s",
      more: "[p]\naws_access_key_id=later",
    },
  ],
  [
    "printed",
    {
      ".aws/config": "[profile p]\ncredential_process = cat keys",
      keys: '{"Version":1,"AccessKeyId":"printed","SecretAccessKey":"s"}',
    },
  ],
  [
    "AssumeRoleWithWebIdentity",
    { ".aws/config": `[profile p]\nrole_arn=${ROLE}\nweb_identity_token_file=jwt`, jwt: "t" },
  ],
  ["AssumeRole", { ".aws/config": `[profile "p"]\nrole_arn=${ROLE}\ncredential_source=Environment` }],
])("the key %s comes from the shared files", async (key, files) => {
  const { url, requests } = await serve(answer);
  const config = { profile: "p", shared_credentials_files: [".aws/credentials", "more"] };
  await (await storeWith(files, config, { ...KEYS, AWS_ENDPOINT_URL: url })).write(bytes("{}"));
  expect(signer(requests.at(-1))).toBe(key);
});

test("profiles that are each other's source are refused", async () => {
  const config = `[profile a]\nrole_arn=${ROLE}\nsource_profile=b\n[profile b]\nrole_arn=${ROLE}\nsource_profile=a`;
  await expect(storeWith({ ".aws/config": config }, { profile: "a" })).rejects.toThrow('"a" is its own source');
});

test.each([
  ["", "nothing"],
  ["<Error><Code>NotFound</Code></Error>", "nothing"],
  ["<html>Not found</html>", "nothing"],
  ["<Error><Code>NoSuchBucket</Code></Error>", 'the specified bucket does not exist. Create "states"'],
])("a 404 with %j reads as %s", async (body, outcome) => {
  const { url } = await serve(() => [404, body]);
  const store = await storeWith({}, {}, { ...KEYS, AWS_ENDPOINT_URL: url });
  expect(await text(store).catch(({ message }) => message)).toContain(outcome);
});

test("a wrong id to unlock names the right one", async () => {
  const info = lockInfo();
  const { url } = await serve(() => [200, info]);
  const store = await storeWith({}, { use_lockfile: true }, { ...KEYS, AWS_ENDPOINT_URL: url });
  await expect(store.unlock("wrong")).rejects.toThrow(`its lock has the id "${info.ID}"`);
});

test.each([
  ["<NextContinuationToken>t</NextContinuationToken>", "default,blue"],
  ["", "cut its list short"],
])("an empty page of workspaces with %j gives %s", async (token, outcome) => {
  const { url } = await serve(({ url }) => {
    const more = url.searchParams.has("continuation-token")
      ? "<Contents><Key>env:/blue/a</Key></Contents>"
      : `<IsTruncated>true</IsTruncated>${token}`;
    return [200, `<ListBucketResult>${more}</ListBucketResult>`];
  });
  const backend = await open(
    "s3",
    { bucket: "states", key: "a", region: "eu-west-1" },
    { ...KEYS, AWS_ENDPOINT_URL: url },
  );
  expect(String(await backend.workspaces().catch(({ message }) => message))).toContain(outcome);
});

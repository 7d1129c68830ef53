// Real servers on loopback. Each function starts one, and gives a maker of settings for a new, empty place on it.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { Agent } from "node:https";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ContainerClient, newPipeline, StorageSharedKeyCredential } from "@azure/storage-blob";
import { folder, onEnd, serve, unique } from "./support.js";

export const peer = (path) => join(process.env.YUBA_PEERS, path);

export async function until(condition) {
  for (let tries = 0; !(await condition()); tries++) {
    if (tries > 1000) throw new Error(`gave up waiting for ${condition}`);
    await sleep(100);
  }
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return String(port);
}

export async function daemon(program, args, ready, { env = {}, stop = "SIGKILL", ...options } = {}) {
  const child = spawn(program, args, { ...options, env: { PATH: process.env.PATH, HOME: folder(), ...env } });
  let [log, running] = ["", true];
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (log = (log + chunk).slice(-4000)));
  const ended = new Promise((settle) => child.on("error", settle).on("close", settle)).then(() => (running = false));
  onEnd(() => child.kill(stop) && ended);
  await until(() => {
    if (!running) throw new Error(`${program} did not start\n${log}`);
    return ready(log);
  });
}

const awsEnv = (url) => ({
  AWS_ENDPOINT_URL: url,
  AWS_REGION: "us-east-1",
  AWS_ACCESS_KEY_ID: "dummy-key",
  AWS_SECRET_ACCESS_KEY: "dummy-secret",
  AWS_EC2_METADATA_DISABLED: "true",
});
const s3Config = () => ({
  bucket: "states",
  key: `${unique()}/a.tfstate`,
  use_path_style: true,
  skip_credentials_validation: true,
  skip_requesting_account_id: true,
});

/** Unlike moto, MinIO checks signatures. */
export async function minio() {
  const [data, address] = [folder(), `127.0.0.1:${await freePort()}`];
  mkdirSync(join(data, "states"));
  const env = {
    MINIO_ROOT_USER: "dummy-key",
    MINIO_ROOT_PASSWORD: "dummy-secret",
    MINIO_BROWSER: "off",
    MINIO_UPDATE: "off",
  };
  const ready = () =>
    fetch(`http://${address}/minio/health/cluster`).then(
      ({ ok }) => ok,
      () => false,
    );
  await daemon(peer("bin/minio"), ["server", "--quiet", "--address", address, data], ready, { env });
  return () => ({ config: { ...s3Config(), use_lockfile: true }, env: awsEnv(`http://${address}`) });
}

export async function moto() {
  const port = await freePort();
  const env = awsEnv(`http://127.0.0.1:${port}`);
  await daemon(peer("bin/moto_server"), ["-H", "127.0.0.1", "-p", port], (log) => log.includes("Running on"), {
    env: { AWS_EC2_METADATA_DISABLED: "true" },
  });
  await fetch(`${env.AWS_ENDPOINT_URL}/states`, { method: "PUT" });
  await callAws(env, "dynamodb", "DynamoDB_20120810.CreateTable", {
    TableName: "locks",
    BillingMode: "PAY_PER_REQUEST",
    KeySchema: [{ AttributeName: "LockID", KeyType: "HASH" }],
    AttributeDefinitions: [{ AttributeName: "LockID", AttributeType: "S" }],
  });
  const role = { role_arn: "arn:aws:iam::123456789012:role/deploy", duration: "1h" };
  return () => ({
    config: {
      ...s3Config(),
      dynamodb_table: "locks",
      encrypt: true,
      assume_role: role,
      max_retries: 3,
      state_tags: { b: "c d", a: "" },
      // Unused here, but its odd characters go into the hash.
      no_proxy: 'é\t"\\\u00a0\x7f😀',
    },
    env,
  });
}

export async function callAws(env, service, target, input) {
  const headers = {
    "x-amz-target": target,
    "content-type": "application/x-amz-json-1.0",
    authorization: `AWS4-HMAC-SHA256 Credential=dummy-key/20260101/us-east-1/${service}/aws4_request, SignedHeaders=host, Signature=0`,
  };
  const response = await fetch(env.AWS_ENDPOINT_URL, { method: "POST", headers, body: JSON.stringify(input) });
  expect(response.status).toBe(200);
  return response.json();
}

export async function postgres() {
  const [cwd, port, debian] = [folder(), await freePort(), "/usr/lib/postgresql"];
  const versions = existsSync(debian) ? readdirSync(debian).sort((a, b) => b - a) : [];
  const env = { PATH: [process.env.PATH, ...versions.map((version) => join(debian, version, "bin"))].join(":") };
  const id = (flag) => Number(execFileSync("id", [flag, "postgres"]));
  const user = process.getuid() === 0 ? { uid: id("-u"), gid: id("-g") } : {};
  if (user.uid) chownSync(cwd, user.uid, user.gid);
  execFileSync("initdb", ["-D", "data", "-U", "postgres", "--auth=trust", "--no-locale", "-E", "UTF8", "--no-sync"], {
    cwd,
    env,
    ...user,
  });
  const { paths, pem } = certificate();
  for (const [name, content] of [
    ["data/server.crt", pem.cert],
    ["data/server.key", pem.key],
  ]) {
    writeFileSync(join(cwd, name), content, { mode: 0o600 });
    if (user.uid) chownSync(join(cwd, name), user.uid, user.gid);
  }
  const args = ["-D", "data", "-h", "127.0.0.1", "-p", port, "-k", "", "-F", "-c", "ssl=on"];
  await daemon("postgres", args, (log) => log.includes("ready to accept"), { cwd, env, stop: "SIGQUIT", ...user });
  return () => ({
    config: {
      conn_str: `postgres://postgres@127.0.0.1:${port}/postgres?sslmode=disable`,
      schema_name: `The "${unique()}"`,
    },
    authority: paths.cert,
  });
}

/** Self-signed, for loopback and the made-up names of the Azure tests. */
export function certificate() {
  const [cert, key] = ["cert.pem", "key.pem"].map((name) => join(folder(), name));
  const names = "subjectAltName=IP:127.0.0.1,DNS:*.blob.azure.test,DNS:*.azure.test";
  const args = [
    "req",
    "-x509",
    "-newkey",
    "rsa:2048",
    "-nodes",
    "-subj",
    "/CN=test",
    "-addext",
    names,
    "-out",
    cert,
    "-keyout",
    key,
  ];
  execFileSync("openssl", args, { stdio: "pipe" });
  return { paths: { cert, key }, pem: { cert: readFileSync(cert, "utf8"), key: readFileSync(key, "utf8") } };
}

/** The address of a proxy that leads each host to a port on loopback. */
export async function tunnel(portOf) {
  const proxy = await serve(() => [502]);
  proxy.server.on("connect", ({ url }, near) => {
    const far = connect(portOf(url), "127.0.0.1", () => near.write("HTTP/1.1 200 OK\r\n\r\n"));
    near
      .on("error", () => far.destroy())
      .pipe(far.on("error", () => near.destroy()))
      .pipe(near);
  });
  return proxy.url;
}

export const AZURE_KEY = Buffer.from("dummy-key").toString("base64");

/**
 * The backend builds https://ACCOUNT.blob.SUFFIX itself. So a loopback server describes a cloud called azure.test, and
 * a loopback proxy leads its blob host to Azurite and every other host back to that server, which also plays the login.
 */
export async function azurite() {
  const [{ paths, pem }, port] = [certificate(), await freePort()];
  const args = [
    "--blobHost",
    "127.0.0.1",
    "--blobPort",
    port,
    "--inMemoryPersistence",
    "--disableTelemetry",
    "--skipApiVersionCheck",
    "--silent",
    "--cert",
    paths.cert,
    "--key",
    paths.key,
  ];
  await daemon(peer("npm/node_modules/.bin/azurite-blob"), args, (log) => log.includes("successfully listen"), {
    cwd: folder(),
    env: { AZURITE_ACCOUNTS: `team:${AZURE_KEY}` },
  });

  const login = "https://login.azure.test/tenant";
  const cloud = await serve(({ url: { pathname }, headers }) => {
    if (pathname.endsWith("/token"))
      return [200, { access_token: "dummy-token", token_type: "Bearer", expires_in: 3600 }];
    if (pathname.endsWith("/oidctoken")) return [200, { oidcToken: "from-pipelines" }];
    if (pathname.endsWith("/github")) return [200, { value: "from-github" }];
    if (pathname.endsWith("/listKeys"))
      return headers.authorization === "Bearer dummy-token" ? [200, { keys: [{ value: AZURE_KEY }] }] : [401];
    if (pathname.endsWith("/openid-configuration")) {
      return [
        200,
        {
          issuer: `${login}/v2.0`,
          token_endpoint: `${login}/token`,
          authorization_endpoint: `${login}/authorize`,
          jwks_uri: `${login}/keys`,
        },
      ];
    }
    const authentication = { loginEndpoint: "https://login.azure.test", audiences: ["https://manage.azure.test"] };
    return [200, { suffixes: { storage: "azure.test" }, resourceManager: "https://manage.azure.test", authentication }];
  }, pem);
  const proxy = await tunnel((host) => (host.includes(".blob.") ? Number(port) : cloud.port));

  const [pipeline, agent] = [
    newPipeline(new StorageSharedKeyCredential("team", AZURE_KEY)),
    new Agent({ ca: pem.cert }),
  ];
  pipeline.factories.push({
    create: (next) => ({ sendRequest: (request) => next.sendRequest(Object.assign(request, { agent })) }),
  });
  const container = new ContainerClient(`https://127.0.0.1:${port}/team/states`, pipeline);
  await container.create();
  return () => ({
    config: {
      storage_account_name: "team",
      container_name: "states",
      key: `${unique()}.tfstate`,
      access_key: AZURE_KEY,
      metadata_host: `127.0.0.1:${cloud.port}`,
    },
    env: { HTTPS_PROXY: proxy, SSL_CERT_FILE: paths.cert },
    container,
    requests: cloud.requests,
  });
}

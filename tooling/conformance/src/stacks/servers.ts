// The servers that a stack can ask for. Each resolves to the environment variables that lead to it.
import { execFileSync } from "node:child_process";
import { chownSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { need } from "../command.js";
import { peer } from "../paths.js";
import { postgresProgram } from "../peers/system.js";
import { daemon, freePort, LOOPBACK, serve } from "./hosting.js";
import type { Trial } from "./trial.js";

type Env = Record<string, string>;

const ACCESS_KEY = "example-key";
const SECRET_KEY = "example-secret";

const awsEnv = (url: string): Env => ({
  AWS_ENDPOINT_URL: url,
  AWS_REGION: "eu-west-1",
  AWS_ACCESS_KEY_ID: ACCESS_KEY,
  AWS_SECRET_ACCESS_KEY: SECRET_KEY,
  // Some clients put an account id in front of the endpoint's host. As the proxy, the server gets those requests too.
  HTTP_PROXY: url,
  HTTPS_PROXY: url,
  NO_PROXY: LOOPBACK,
});

async function moto(trial: Trial): Promise<Env> {
  const [folder, port] = [trial.scratchFolder(), await freePort()];
  const url = `http://${LOOPBACK}:${port}`;
  await daemon(trial, peer("moto_server"), ["-H", LOOPBACK, "-p", port], {
    env: { HOME: folder, TMPDIR: folder, AWS_EC2_METADATA_DISABLED: "true", MOTO_EC2_LOAD_DEFAULT_AMIS: "false" },
    ready: (log) => log.includes(`Running on ${url}`),
  });
  return awsEnv(url);
}

/** Unlike moto, MinIO checks signatures. It has one bucket, "states". */
async function minio(trial: Trial): Promise<Env> {
  const [folder, port] = [trial.scratchFolder(), await freePort()];
  const url = `http://${LOOPBACK}:${port}`;
  mkdirSync(join(folder, "data/states"), { recursive: true });
  await daemon(trial, peer("minio"), ["server", "--quiet", "--address", `${LOOPBACK}:${port}`, join(folder, "data")], {
    env: {
      HOME: folder,
      MINIO_ROOT_USER: ACCESS_KEY,
      MINIO_ROOT_PASSWORD: SECRET_KEY,
      MINIO_BROWSER: "off",
      MINIO_UPDATE: "off",
    },
    ready: () =>
      fetch(`${url}/minio/health/cluster`).then(
        ({ ok }) => ok,
        () => false,
      ),
  });
  return awsEnv(url);
}

async function postgres(trial: Trial): Promise<Env> {
  const [initdb, server] = [postgresProgram("initdb"), postgresProgram("postgres")];
  need(initdb && server, "PostgreSQL is not installed");
  const [cwd, port, password] = [trial.scratchFolder(), await freePort(), "example-admin-password"];
  // PostgreSQL refuses to run as root.
  const id = (flag: string): number => Number(execFileSync("id", [flag, "postgres"], { encoding: "utf8" }));
  const user = process.getuid?.() === 0 ? { uid: id("-u"), gid: id("-g") } : undefined;
  writeFileSync(join(cwd, "password"), password);
  if (user) for (const path of [cwd, join(cwd, "password")]) chownSync(path, user.uid, user.gid);
  const access = ["-U", "postgres", "--pwfile=password", "--auth=scram-sha-256"];
  execFileSync(initdb, ["-D", "data", ...access, "--no-locale", "-E", "UTF8", "--no-sync"], {
    cwd,
    stdio: "pipe",
    ...user,
  });
  await daemon(trial, server, ["-D", "data", "-h", LOOPBACK, "-p", port, "-k", "", "-F"], {
    cwd,
    ...user,
    stopWith: "SIGQUIT",
    ready: (log) => log.includes("ready to accept connections"),
  });
  return {
    PG_CONN_STR: `postgres://postgres:${password}@${LOOPBACK}:${port}/postgres?sslmode=disable`,
    TF_VAR_postgres: JSON.stringify({ host: LOOPBACK, port }),
    TF_VAR_admin_password: password,
  };
}

interface ApiObject {
  readonly id: string;
  readonly parent?: string;
}

/** Collections of JSON objects. An object's `parent` must exist before it and outlive it, so a wrong order fails. */
async function api(trial: Trial): Promise<Env> {
  const objects = new Map<string, ApiObject>();
  const token = "example-api-token";
  const url = await serve(trial, ({ method, url: { pathname: path }, body, headers }) => {
    if (headers.authorization !== `Bearer ${token}`) return [401];
    const isCollection = dirname(path) === "/";
    if (isCollection && method === "GET")
      return [200, [...objects].filter(([key]) => dirname(key) === path).map(([, object]) => object)];
    if (!isCollection && !objects.has(path)) return [404];
    if (method === "GET") return [200, objects.get(path)];
    if (method === "DELETE") {
      if ([...objects.values()].some(({ parent }) => parent === path)) return [409, { error: "still has children" }];
      objects.delete(path);
      return [200, {}];
    }
    const object = JSON.parse(body) as ApiObject;
    const key = isCollection ? `${path}/${object.id}` : path;
    if (isCollection && objects.has(key)) return [409, { error: "already exists" }];
    if (object.parent && !objects.has(object.parent)) return [422, { error: "no such parent" }];
    objects.set(key, object);
    return [200, object];
  });
  return { TF_VAR_api_url: url, TF_VAR_api_token: token };
}

/** One state and its lock, for the http backend. */
async function states(trial: Trial): Promise<Env> {
  const [username, password] = ["example", "example-state-password"];
  let state: string | undefined;
  let lock: { readonly ID: string } | undefined;
  const url = await serve(trial, ({ method, url: { searchParams }, body, headers }) => {
    if (headers.authorization !== `Basic ${btoa(`${username}:${password}`)}`) return [401];
    if (method === "GET") return state ? [200, state] : [404];
    if (method === "POST" && lock && searchParams.get("ID") !== lock.ID) return [409, lock];
    if (method === "PUT" && lock) return [423, lock];
    if (method === "POST") state = body;
    else if (method === "PUT") lock = JSON.parse(body);
    else if (method === "DELETE") lock = undefined;
    else return [405];
    return [200];
  });
  return {
    TF_HTTP_ADDRESS: `${url}/state`,
    TF_HTTP_LOCK_ADDRESS: `${url}/lock`,
    TF_HTTP_UNLOCK_ADDRESS: `${url}/lock`,
    TF_HTTP_USERNAME: username,
    TF_HTTP_PASSWORD: password,
  };
}

export const SERVERS = { moto, minio, postgres, api, states };
export type ServerName = keyof typeof SERVERS;

// Which cluster to reach, and as whom: kubeconfig files or a pod's own account, with the arguments laid over them.
import { existsSync, readFileSync } from "node:fs";
import { delimiter, dirname } from "node:path";
import type { TlsOptions } from "@yuba/net";
import { resolvePath } from "@yuba/paths";
import type { Settings } from "../settings.js";

/** A program that prints credentials. */
export interface Plugin {
  readonly apiVersion: string;
  readonly command: string;
  readonly args?: readonly string[] | null;
  readonly env?: readonly { readonly name: string; readonly value: string }[] | null;
  readonly provideClusterInfo?: boolean;
}

export interface Cluster {
  readonly server: URL;
  readonly proxy?: string;
  readonly tls: TlsOptions;
  readonly token?: string;
  /** Read for each request, as a pod's token is replaced while it runs. */
  readonly tokenFile?: string;
  readonly username?: string;
  readonly password?: string;
  readonly plugin?: Plugin;
}

type Found = Partial<Omit<Cluster, "server">> & { readonly server?: string };

/** A named cluster, user or context of a kubeconfig, and the folder that its paths start from. */
interface Section {
  readonly fields: Readonly<Record<string, unknown>>;
  readonly folder: string;
}

const POD_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";

export async function clusterOf(settings: Settings): Promise<Cluster> {
  const paths = configPaths(settings).map((path) => settings.path(path));
  const host = settings.text("host", "KUBE_HOST");
  const inPod =
    settings.flag("in_cluster_config", "KUBE_IN_CLUSTER_CONFIG") ||
    (paths.length === 0 && !host && settings.variable("KUBERNETES_SERVICE_HOST"));
  const found = inPod ? podAccount(settings) : await fromFiles(settings, paths.filter(existsSync));
  const tls = {
    ca: settings.text("cluster_ca_certificate", "KUBE_CLUSTER_CA_CERT_DATA") ?? found.tls?.ca,
    cert: settings.text("client_certificate", "KUBE_CLIENT_CERT_DATA") ?? found.tls?.cert,
    key: settings.text("client_key", "KUBE_CLIENT_KEY_DATA") ?? found.tls?.key,
    insecure: settings.flag("insecure", "KUBE_INSECURE") || found.tls?.insecure,
    serverName: found.tls?.serverName,
  };
  const address = host ?? found.server;
  if (!address) {
    const lack = paths.length > 0 ? `No cluster is selected in ${paths.join(" or ")}. ` : "";
    throw new Error(
      `${lack}Set "config_path" to a kubeconfig with a current context, or set "host" or "in_cluster_config"`,
    );
  }
  const url = address.includes("://") ? address : `https://${address}`;
  if (!/^https?:/.test(url) || !URL.canParse(url)) throw new Error("The cluster's address is not an https URL");
  const token = settings.text("token", "KUBE_TOKEN");
  return {
    ...found,
    ...(token && { token, tokenFile: undefined }),
    server: new URL(url),
    tls,
    username: settings.text("username", "KUBE_USER") ?? found.username,
    password: settings.text("password", "KUBE_PASSWORD") ?? found.password,
    plugin: pluginIn(settings.nested("exec")) ?? found.plugin,
  };
}

function configPaths(settings: Settings): string[] {
  const [one, many] = [settings.text("config_path", "KUBE_CONFIG_PATH"), settings.list("config_paths")];
  if (one) return [one];
  return many.length > 0 ? many : (settings.variable("KUBE_CONFIG_PATHS")?.split(delimiter).filter(Boolean) ?? []);
}

function pluginIn(block: Settings): Plugin | undefined {
  const command = block.text("command");
  if (!command) return undefined;
  const env = block.entries("env").map(([name, value]) => ({ name, value }));
  return { apiVersion: block.text("api_version") ?? "", command, args: block.list("args"), env };
}

function podAccount(settings: Settings): Found {
  const [host, port] = ["HOST", "PORT"].map((part) => settings.variable(`KUBERNETES_SERVICE_${part}`));
  if (!host || !port) throw new Error('"in_cluster_config" works only in a pod, where KUBERNETES_SERVICE_HOST is set');
  return {
    server: `https://${host.includes(":") ? `[${host}]` : host}:${port}`,
    tls: { ca: readFileSync(`${POD_ACCOUNT}/ca.crt`, "utf8") },
    tokenFile: `${POD_ACCOUNT}/token`,
  };
}

async function readKubeconfig(path: string): Promise<Section> {
  const { parse } = await import("yaml");
  const text = readFileSync(path, "utf8");
  try {
    const fields = Object(parse(text, { logLevel: "error", uniqueKeys: false, merge: true })) as Section["fields"];
    return { fields, folder: dirname(path) };
  } catch {
    // The parser's message would quote a line, which may hold a key.
    throw new Error(`${path} is not valid YAML`);
  }
}

function textIn(section: Section | undefined, name: string): string | undefined {
  const value = section?.fields[name];
  return typeof value === "string" || typeof value === "number" ? String(value) || undefined : undefined;
}

function pathIn(section: Section | undefined, name: string): string | undefined {
  const path = textIn(section, name);
  return path && resolvePath(section!.folder, path);
}

function pemIn(section: Section | undefined, name: string): string | undefined {
  const [data, path] = [textIn(section, `${name}-data`), pathIn(section, name)];
  return data ? Buffer.from(data, "base64").toString() : path && readFileSync(path, "utf8");
}

/** Of several files, the first that has a name decides. */
async function fromFiles(settings: Settings, paths: readonly string[]): Promise<Found> {
  if (paths.length === 0) return {};
  const files = await Promise.all(paths.map(readKubeconfig));
  function named(kind: "context" | "cluster" | "user", name: string | undefined): Section | undefined {
    if (!name) return undefined;
    for (const { fields, folder } of files) {
      const entries = [fields[`${kind}s`]].flat().map((entry) => Object(entry) as Section["fields"]);
      const entry = entries.find((one) => String(one.name) === name);
      if (entry) return { fields: Object(entry[kind]) as Section["fields"], folder };
    }
    throw new Error(`There is no ${kind} named "${name}" in ${paths.join(" or ")}`);
  }
  const current = files.map((file) => textIn(file, "current-context")).find(Boolean);
  const context = named("context", settings.text("config_context", "KUBE_CTX") ?? current);
  const cluster = named(
    "cluster",
    settings.text("config_context_cluster", "KUBE_CTX_CLUSTER") ?? textIn(context, "cluster"),
  );
  const user = named(
    "user",
    settings.text("config_context_auth_info", "KUBE_CTX_AUTH_INFO") ?? textIn(context, "user"),
  );
  const refused = ["auth-provider", "as", "as-uid", "as-groups"].find((name) => user?.fields[name]);
  if (refused) throw new Error(`"${refused}" in a kubeconfig is not supported. Use a token, a certificate or "exec"`);
  const plugin = user?.fields.exec as Plugin | undefined;
  return {
    server: textIn(cluster, "server"),
    proxy: textIn(cluster, "proxy-url"),
    tls: {
      ca: pemIn(cluster, "certificate-authority"),
      cert: pemIn(user, "client-certificate"),
      key: pemIn(user, "client-key"),
      insecure: cluster?.fields["insecure-skip-tls-verify"] === true,
      serverName: textIn(cluster, "tls-server-name"),
    },
    token: textIn(user, "token"),
    tokenFile: pathIn(user, "tokenFile"),
    username: textIn(user, "username"),
    password: textIn(user, "password"),
    plugin:
      plugin && /[/\\]/.test(plugin.command)
        ? { ...plugin, command: resolvePath(user!.folder, plugin.command) }
        : plugin,
  };
}

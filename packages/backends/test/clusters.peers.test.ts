import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { HttpClient } from "@yuba/net";
import { backendType } from "../src/index.js";
import { onServer, pairOf } from "./opentofu.js";
import { certificate, daemon, freePort, peer, until } from "./servers.js";
import { bytes, configOf, folder, lockInfo, onEnd, open, serve, text, unique } from "./support.js";

const storeOf = async (type, config, env?) => (await open(type, config, env)).store("default");

async function consul() {
  const [http, server, serf_lan] = [await freePort(), await freePort(), await freePort()].map(Number);
  const file = join(folder(), "consul.json");
  const ports = { http, server, serf_lan, serf_wan: -1, dns: -1, grpc: -1 };
  writeFileSync(file, JSON.stringify({ ports, disable_update_check: true, node_name: "test" }));
  const args = ["agent", "-dev", "-bind=127.0.0.1", `-config-file=${file}`];
  await daemon(peer("bin/consul"), args, (log) => log.includes("Synced node info"));
  return () => ({ config: { address: `127.0.0.1:${http}`, path: `team/${unique()}` } });
}

describe("consul", () => {
  const place = onServer("consul", consul);
  const call = ({ address }, method, path) => fetch(`http://${address}/v1/${path}`, { method });

  test.each([false, true])("with gzip = %s, each reads the other's state of several parts", async (gzip) => {
    const { tofu, store } = await pairOf("consul", { config: { ...place().config, gzip } });
    await tofu("apply", "-auto-approve");
    const [state, value] = [JSON.parse(await text(store)), randomBytes(600_000).toString("hex")];
    await store.write(bytes(JSON.stringify({ ...state, outputs: { by: { type: "string", value } } })));
    await tofu("taint", "terraform_data.one");
    const after = JSON.parse(await text(store));
    expect([after.serial > state.serial, after.outputs.by.value === value]).toEqual([true, true]);
  });

  test("the parts of a large state go when it is replaced, and a missing one is an error", async () => {
    const { config } = place();
    const store = await storeOf("consul", config);
    for (const letter of "abb") await store.write(bytes(letter.repeat(600_000)));
    const parts = await (await call(config, "GET", `kv/${config.path}/?keys`)).json();
    expect(parts).toHaveLength(2);
    await call(config, "DELETE", `kv/${parts[1]}`);
    await expect(store.read()).rejects.toThrow("is missing");
  });

  test("a lock whose session ended is taken again, but what another run wrote is not overwritten", async () => {
    const { config } = place();
    const [mine, theirs] = [await storeOf("consul", config), await storeOf("consul", config)];
    const id = await mine.lock(lockInfo());
    await mine.read();
    await theirs.unlock(id);
    await mine.write(bytes("1"));
    const { holder } = await theirs.lock(lockInfo()).catch((cause) => cause);
    await theirs.unlock(holder.ID);
    await theirs.write(bytes("2"));
    await expect(mine.write(bytes("3"))).rejects.toThrow("another run has written");
    expect(await text(theirs)).toBe("2");
    await mine.unlock(id);
  });

  test("another server's 404 is not an empty state", async () => {
    const { url: address } = await serve(() => [404]);
    await expect((await storeOf("consul", { address, path: "a" })).read()).rejects.toThrow("does not answer as Consul");
  });
});

async function kubernetes() {
  const [{ paths, pem }, cwd] = [certificate(), folder()];
  const [client, peers] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
  const flags = (all) => Object.entries(all).map(([name, value]) => `--${name}=${value}`);
  const etcd = flags({
    "listen-client-urls": client,
    "advertise-client-urls": client,
    "listen-peer-urls": peers,
    "initial-advertise-peer-urls": peers,
    "initial-cluster": `default=${peers}`,
  });
  await daemon(peer("bin/etcd"), etcd, (log) => log.includes("ready to serve"), { cwd });
  writeFileSync(join(cwd, "tokens.csv"), "dummy-token,admin,1\n");
  const port = await freePort();
  const server = `https://127.0.0.1:${port}`;
  const args = flags({
    "etcd-servers": client,
    "bind-address": "127.0.0.1",
    "advertise-address": "127.0.0.1",
    "endpoint-reconciler-type": "none",
    "secure-port": port,
    "tls-cert-file": paths.cert,
    "tls-private-key-file": paths.key,
    "token-auth-file": "tokens.csv",
    "service-account-issuer": server,
    "service-account-key-file": paths.key,
    "service-account-signing-key-file": paths.key,
    "service-cluster-ip-range": "10.0.0.0/24",
  });
  await daemon(peer("bin/kube-apiserver"), args, () => true, { cwd });
  const http = new HttpClient({ env: {}, directory: cwd, tls: { ca: pem.cert } });
  onEnd(() => http.close());
  const request = {
    url: new URL("/api/v1/namespaces/default", server),
    headers: { authorization: "Bearer dummy-token" },
  };
  await until(async () => (await http.fetch(request).catch(() => ({}))).status === 200);
  const config_path = join(cwd, "kubeconfig");
  writeFileSync(
    config_path,
    `apiVersion: v1
kind: Config
current-context: team
clusters:
- { name: main, cluster: { server: "${server}", certificate-authority: "${paths.cert}" } }
contexts:
- { name: team, context: { cluster: main, user: admin } }
users:
- { name: admin, user: { token: dummy-token } }
- { name: stranger, user: { token: wrong } }
`,
  );
  return () => ({ config: { config_path, secret_suffix: unique(), labels: { team: "a" } }, server, ca: pem.cert });
}

describe("kubernetes", () => {
  const place = onServer("kubernetes", kubernetes, { names: ["a.b", "blue"] });

  test("a plugin's token signs in, to the store that the kubeconfig names too", async () => {
    const { config, server, ca } = place();
    const script = "console.log(JSON.stringify({ status: { token: process.env.TOKEN } }))";
    const plugin = {
      api_version: "v1",
      command: process.execPath,
      args: ["-e", script],
      env: { TOKEN: "dummy-token" },
    };
    const direct = { secret_suffix: config.secret_suffix, host: server, cluster_ca_certificate: ca, exec: [plugin] };
    await (await storeOf("kubernetes", direct)).write(bytes("{}"));
    expect(await text(await storeOf("kubernetes", config))).toBe("{}");
    const identify = (plain) =>
      backendType("kubernetes").value.identify(configOf("kubernetes", plain), "default", { directory: "/", env: {} });
    expect(await identify(direct)).toBe(await identify(config));
  });

  test.each([
    [{ config_context_auth_info: "stranger" }, "status 401"],
    [{ config_context: "absent" }, 'no context named "absent"'],
    [{ config_path: "absent" }, "No cluster is selected"],
  ])("%j is an error, not an empty state", async (change, words) => {
    await expect(storeOf("kubernetes", { ...place().config, ...change }).then(text)).rejects.toThrow(words);
  });
});

import { execFileSync, spawn } from "node:child_process";
import { generateKeyPairSync, randomBytes } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { userInfo } from "node:os";
import { join } from "node:path";
import { parsePrivateKey } from "../src/ssh/keys.js";
import { abortAt, folder, run } from "./support.js";

const [home, children] = [folder(), []];
const read = (name) => readFileSync(join(home, name), "utf8");
let base;

async function start(program, args, stream) {
  const child = spawn(program, args);
  children.push(child);
  await once(child[stream], "data");
  child[stream].resume();
}

async function startSshd(...extra) {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const options = [
    `ListenAddress=127.0.0.1:${port}`,
    `AuthorizedKeysFile=${home}/authorized`,
    "StrictModes=no",
    "PidFile=none",
    "PasswordAuthentication=no",
    "KbdInteractiveAuthentication=no",
    "UsePAM=yes",
    ...extra,
  ];
  const keys = ["-h", join(home, "host"), "-h", join(home, "host-rsa")];
  await start(
    "/usr/sbin/sshd",
    ["-D", "-e", "-f", "/dev/null", ...keys, ...options.map((option) => `-o${option}`)],
    "stderr",
  );
  return port;
}

beforeAll(async () => {
  for (const name of ["host", "host-rsa", "user", "stranger"]) {
    execFileSync("ssh-keygen", ["-q", "-t", name === "host-rsa" ? "rsa" : "ed25519", "-N", "", "-f", join(home, name)]);
  }
  writeFileSync(join(home, "authorized"), read("user.pub"));
  if (process.getuid() === 0) mkdirSync("/run/sshd", { recursive: true });
  base = {
    host: "127.0.0.1",
    port: await startSshd(),
    user: userInfo().username,
    private_key: read("user"),
    timeout: "20s",
    script_path: join(home, "it's %RAND%.sh"),
  };
});
afterAll(() => children.forEach((child) => child.kill()));

async function remote(config, connection = {}, options = {}) {
  const { lines, error } = await run("destination" in config ? "file" : "remote-exec", config, {
    connection: { ...base, ...connection },
    ...options,
  });
  return error || lines.slice(2).join("|");
}
const hello = (connection, options?) => remote({ inline: ["echo hello"] }, connection, options);

test("inline commands run as one script on a terminal, which is then emptied", async () => {
  const script_path = join(folder(), "script.sh");
  writeFileSync(script_path, "");
  expect(await remote({ inline: ["a=é", "false", "test -t 1 && echo $a", "printf b >&2"] }, { script_path })).toBe(
    "é|b",
  );
  expect([statSync(script_path).size, statSync(script_path).mode & 0o777]).toEqual([0, 0o700]);
});

test("scripts run in order with their own interpreters, until one fails", async () => {
  const cwd = folder();
  const scripts = { a: "#!/bin/cat\ntext", b: "exit 7", c: `touch ${cwd}/ran` };
  for (const [name, text] of Object.entries(scripts)) writeFileSync(join(cwd, name), text);
  expect(await remote({ script: "a" }, {}, { cwd })).toBe("#!/bin/cat|text");
  expect(await remote({ scripts: ["a", "b", "c"] }, {}, { cwd })).toContain("exit status 7");
  expect(readdirSync(cwd)).toEqual(["a", "b", "c"]);
});

test.each([{}, { bastion_host: "127.0.0.1" }])("an abort ends a running script, with %j", async (connection) => {
  expect(await remote({ inline: ["echo started", "sleep 100"] }, connection, abortAt(/started/))).toContain(
    "interrupted",
  );
});

test("content, files and folders are uploaded", async () => {
  const [cwd, there, large] = [folder(), folder(), randomBytes(5_000_000)];
  mkdirSync(join(cwd, "site/inner/empty"), { recursive: true });
  writeFileSync(join(cwd, "site/inner/large"), large);
  writeFileSync(join(cwd, "site/none"), "");
  symlinkSync("inner/large", join(cwd, "site/link"));
  mkdirSync(join(there, "$(a) 'b'"));
  const uploads = [
    { content: "é\n", destination: `${there}/$(a) 'b'/c d` },
    { source: "~/site/link", destination: `${there}/copy` },
    { source: "site", destination: there },
    { source: "site/inner/", destination: there },
  ];
  for (const config of uploads) expect(await remote(config, {}, { cwd, env: { HOME: cwd } })).toBe("");
  const inSite = ["", "/inner", "/inner/empty", "/inner/large", "/link", "/none"].map((name) => `site${name}`);
  expect(readdirSync(there, { recursive: true }).sort()).toEqual([
    "$(a) 'b'",
    "$(a) 'b'/c d",
    "copy",
    "empty",
    "large",
    ...inSite,
  ]);
  expect([readFileSync(`${there}/$(a) 'b'/c d`, "utf8"), readFileSync(`${there}/copy`).equals(large)]).toEqual([
    "é\n",
    true,
  ]);
  expect(await remote({ content: "a", destination: `${there}/absent/a` })).toMatch(/upload .* failed: scp: .*absent/);
  symlinkSync("..", join(cwd, "site/inner/loop"));
  expect(await remote({ source: "site", destination: there }, {}, { cwd })).toContain("links to a folder");
});

test.each([
  ["rsa", { modulusLength: 2048 }, "pkcs1"],
  ["rsa", { modulusLength: 2048 }, "pkcs8"],
  ["ec", { namedCurve: "P-384" }, "pkcs8"],
  ["ed25519", {}, "pkcs8"],
])("a key of type %s %j in the form %s signs in", async (kind, options, type) => {
  const private_key = generateKeyPairSync(kind, options).privateKey.export({ format: "pem", type });
  const key = parsePrivateKey(private_key, "key");
  appendFileSync(join(home, "authorized"), `${key.type} ${key.getPublicSSH().toString("base64")}\n`);
  expect(await hello({ private_key })).toBe("hello");
});

test("a stranger's key is refused, and host keys are checked", async () => {
  expect(await hello({ private_key: read("stranger"), timeout: "3s" })).toContain("refused every way");
  for (const name of ["host.pub", "host-rsa.pub"]) expect(await hello({ host_key: read(name) })).toBe("hello");
  expect(await hello({ host_key: read("stranger.pub"), timeout: "3s" })).toContain("host key");
});

test("an agent signs in, offers the named key first, and is forwarded where that is allowed", async () => {
  const env = { SSH_AUTH_SOCK: join(home, "agent") };
  await start("ssh-agent", ["-D", "-a", env.SSH_AUTH_SOCK], "stdout");
  execFileSync("ssh-add", ["-q", join(home, "stranger"), join(home, "user")], {
    env: { ...env, PATH: process.env.PATH },
  });
  expect(await remote({ inline: ["ssh-add -l | grep -c ED25519"] }, { private_key: null }, { env })).toBe("2");
  const strict = { private_key: null, port: await startSshd("MaxAuthTries=1", "AllowAgentForwarding=no") };
  expect(await hello({ ...strict, agent_identity: join(home, "user") }, { env })).toBe("hello");
  expect(await hello({ ...strict, timeout: "1s" }, { env })).toContain("Could not connect");
  expect(await hello({ private_key: null, agent: false, timeout: "1s" }, { env })).toContain("Could not connect");
});

test("a bastion and a proxy lead to the host", async () => {
  const [bastion_port, tunnels] = [await startSshd(), []];
  const proxy = createServer().on("connect", ({ url, headers }, near) => {
    tunnels.push([url, headers["proxy-authorization"]]);
    const far = connect(bastion_port, "127.0.0.1", () => near.write("HTTP/1.1 200 OK\r\n\r\n"));
    near
      .on("error", () => far.destroy())
      .pipe(far.on("error", () => near.destroy()))
      .pipe(near);
  });
  await once(proxy.listen(0, "127.0.0.1").unref(), "listening");
  const bastion = { bastion_host: "127.0.0.1", bastion_port, bastion_host_key: read("host.pub") };
  const through = {
    ...bastion,
    proxy_host: "127.0.0.1",
    proxy_port: proxy.address().port,
    proxy_user_name: "me",
    proxy_user_password: "pw",
  };
  expect(await remote({ inline: ['echo "${SSH_CONNECTION##* }"'] }, through)).toBe(String(base.port));
  expect(tunnels).toEqual([[`127.0.0.1:${bastion_port}`, `Basic ${btoa("me:pw")}`]]);
  expect(await hello({ ...bastion, bastion_host_key: read("stranger.pub"), timeout: "3s" })).toContain(
    `host key of 127.0.0.1:${bastion_port}`,
  );
});

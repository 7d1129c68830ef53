import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { fromPlain, objectValue, unknownValue } from "@yuba/values";
import { Server } from "ssh2";
import { createProvisioners } from "../src/index.js";
import { abortAt, run } from "./support.js";

const upload = (connection, options = {}) =>
  run(
    "file",
    { content: "", destination: "/a" },
    { connection: connection && { host: "127.0.0.1", ...connection }, ...options },
  );

async function listening(server, work) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  try {
    await work(server.address().port);
  } finally {
    server.close();
  }
}

test.each([
  ["remote-exec", {}, 1],
  ["remote-exec", { script: "a", inline: [] }, 1],
  ["remote-exec", { script: "a", inline: "?" }, 0],
  ["file", { source: null }, 1],
  ["file", { source: "a", content: "" }, 1],
  ["file", { content: "?" }, 0],
])("%s with %j has %d errors", (type, config, count) => {
  const value = objectValue(
    Object.entries(config).map(([name, item]) => [name, item === "?" ? unknownValue() : fromPlain(item)]),
  );
  expect(createProvisioners({ env: {}, cwd: "." }).types.get(type).validate(value)).toHaveLength(count);
});

test.each([
  [null, '"connection" block'],
  [{ type: "winrm" }, '"winrm"'],
  [{ host: "" }, '"host"'],
  [{ port: 70000 }, '"port"'],
  [{ certificate: "hunter2" }, '"certificate"'],
  [{ private_key: "hunter2" }, '"private_key"'],
  [{ bastion_host: "127.0.0.1", bastion_host_key: "hunter2" }, '"bastion_host_key"'],
  [{ agent: true }, "SSH_AUTH_SOCK"],
  [{ proxy_host: "127.0.0.1", proxy_scheme: "socks5" }, '"socks5"'],
])("the connection %j is refused", async (connection, message) => {
  const { error } = await upload(connection);
  expect(error).toContain(message);
  expect(error).not.toContain("hunter2");
});

test("a silent server ends in the timeout, or an abort", () =>
  listening(
    createServer((socket) => socket.resume()),
    async (port) => {
      expect((await upload({ port, timeout: "10ms" })).error).toContain("did not answer");
      expect((await upload({ port, timeout: "60" }, abortAt(/Connecting/))).lines[0]).toContain("taken as 5m");
      expect((await upload({ port }, { signal: AbortSignal.timeout(200) })).error).toContain("interrupted");
    },
  ));

// OpenSSH checks passwords only against the machine's own accounts, so the library's server stands in for it here.
test.each(["password", "keyboard-interactive"])("a password signs in by %s, at a later attempt", (method) => {
  const hostKey = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ format: "pem", type: "sec1" });
  let attempts = 0;
  const server = new Server({ hostKeys: [hostKey] }, (client) => {
    const ready = ++attempts > 1;
    client
      .on("error", () => {})
      .on("authentication", (asked) => {
        const judge = (password) =>
          password === "hunter2" && asked.username === "root" ? asked.accept() : asked.reject();
        if (!ready || asked.method !== method) asked.reject();
        else if (method === "password") judge(asked.password);
        else asked.prompt("Password: ", ([answer]) => judge(answer));
      });
    client.on("session", (accept) =>
      accept().on("exec", (start) => {
        const channel = start();
        channel.exit(127);
        channel.end();
      }),
    );
  });
  return listening(server, async (port) => {
    const { lines, error } = await upload({ port, password: "hunter2" });
    expect([attempts, lines.at(-1), error]).toEqual([2, "Connected!", expect.stringContaining("no scp program")]);
    expect((await upload({ port, password: "wrong", timeout: "1ms" })).error).toContain("refused every way");
  });
});

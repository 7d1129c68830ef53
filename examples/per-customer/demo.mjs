// Plans for three customers, kills the service, and approves the plans with a new one.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { fileURLToPath } from "node:url";

const home = mkdtempSync(join(tmpdir(), "per-customer-"));
let service, origin;

async function restart() {
  if (service?.kill("SIGKILL")) await once(service, "exit");
  const program = fileURLToPath(new URL("service.mjs", import.meta.url));
  service = spawn(process.execPath, [program, home], { stdio: ["ignore", "pipe", "inherit"] });
  [origin] = await once(createInterface(service.stdout), "line");
  console.log("the service has started");
}

async function plan(customer, query = "") {
  const response = await fetch(`${origin}/customers/${customer}/plans?${query}`, { method: "POST" });
  const { id, review, errors } = await response.json();
  const changes = review?.changes.map(({ action, address }) => `${action} ${address}`);
  console.log(`${customer}:`, changes ? `planned ${changes.join(", ")}` : `${response.status} ${errors[0].code}`);
  return { id, customer };
}

const approve = ({ id }) => fetch(`${origin}/plans/${id}/approval`, { method: "POST" });

async function follow({ id, customer }) {
  const { body } = await fetch(`${origin}/plans/${id}/events`);
  for await (const line of createInterface(Readable.fromWeb(body))) {
    const { type, task, address, ok, counts, outputs, errors } = JSON.parse(line);
    if (type === "complete" && task.phase === "apply") console.log(`${customer}: complete ${task.action} ${address}`);
    if (type === "finished")
      console.log(`${customer}:`, ok ? `applied ${JSON.stringify({ counts, outputs })}` : `failed ${errors[0].code}`);
  }
}

const deploy = (planned) => approve(planned).then(() => follow(planned));

try {
  await restart();
  const [north, south] = await Promise.all([plan("north"), plan("south", "replicas=3"), plan("east", "replicas=many")]);
  const overtaken = await plan("south", "replicas=1");
  await approve(north);
  await restart();
  await Promise.all([follow(north), deploy(south)]);
  await deploy(overtaken);
  await deploy(await plan("south", "replicas=2"));
  await deploy(await plan("north", "destroy"));
} finally {
  service.kill();
  rmSync(home, { recursive: true });
}

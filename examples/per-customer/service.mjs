// Keeps one stack for each customer: node service.mjs DATA_FOLDER [PORT]
//   POST /customers/acme/plans?replicas=2   plans it, or with ?destroy its end, and answers with an id and the review
//   GET  /plans/ID                          the same again
//   POST /plans/ID/approval                 has a worker apply it
//   GET  /plans/ID/events                   a line of JSON for each event, past and to come, until the worker finishes
// It asks nobody who they are, so it listens on loopback alone.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Engine } from "@yuba/engine";
import { about, backendOf, errorsOf, fileOf, folder, home, isFinished, linesOf, record } from "./store.mjs";

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const files = { "main.tf": readFileSync(here("stack.tf")) };
const STATUS = { "invalid-input": 422, "state-locked": 409 };

const answer = (response, status, body) =>
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));

async function plan(response, customer, query) {
  const gone = new AbortController();
  response.once("close", () => gone.abort());
  const events = [];
  const engine = new Engine({
    files,
    backend: backendOf(customer),
    variables: { customer, replicas: query.get("replicas") ?? 1 },
    onEvent: (event) => events.push(event),
  });
  const mode = query.has("destroy") ? "destroy" : "normal";
  const { ok, value: proposal, diagnostics } = await engine.plan({ mode, signal: gone.signal, lockTimeoutMs: 5000 });
  const errors = errorsOf(diagnostics);
  if (!ok) return answer(response, STATUS[errors[0].code] ?? 500, { errors });

  const id = randomUUID();
  folder("plans", id);
  writeFileSync(fileOf(id, "plan"), await proposal.save());
  writeFileSync(fileOf(id, "events.jsonl"), "");
  for (const event of events) record(id, event);
  writeFileSync(fileOf(id, "about.json"), JSON.stringify({ id, customer, review: await proposal.review() }));
  answer(response, 201, about(id));
}

/** It is detached, so an apply goes on while the service restarts. */
function startWorker(id) {
  writeFileSync(fileOf(id, "worker"), "");
  const worker = spawn(process.execPath, [here("worker.mjs"), home, id], { detached: true, stdio: "ignore" });
  writeFileSync(fileOf(id, "worker"), String(worker.pid));
  worker.unref();
}

function isAtWork(id) {
  try {
    const pid = Number(readFileSync(fileOf(id, "worker"), "utf8"));
    return pid > 0 && process.kill(pid, 0);
  } catch {
    return false;
  }
}

const isApproved = (id) => existsSync(fileOf(id, "worker"));

function approve(response, id) {
  if (!isApproved(id)) startWorker(id);
  answer(response, 202, { id });
}

async function stream(response, id) {
  response.writeHead(200, { "content-type": "application/x-ndjson" }).flushHeaders();
  for (let sent = 0; !response.destroyed; await sleep(50)) {
    const died = isApproved(id) && !isAtWork(id);
    const lines = linesOf(id);
    for (; sent < lines.length; sent++) response.write(`${lines[sent]}\n`);
    if (died || isFinished(lines)) return response.end();
  }
}

async function route({ method, url }, response) {
  const { pathname, searchParams } = new URL(url, "http://localhost");
  const [, customer] = /^\/customers\/([a-z0-9-]{1,63})\/plans$/.exec(pathname) ?? [];
  if (customer && method === "POST") return plan(response, customer, searchParams);
  const [, id, part = ""] = /^\/plans\/([0-9a-f-]{36})(\/\w+)?$/.exec(pathname) ?? [];
  const wanted = id && existsSync(fileOf(id, "about.json")) && method + part;
  if (wanted === "GET") return answer(response, 200, about(id));
  if (wanted === "GET/events") return stream(response, id);
  if (wanted === "POST/approval") return approve(response, id);
  answer(response, 404, {});
}

// A worker that died is followed by another. If the first changed anything, the second saves that and finds the plan stale.
for (const id of readdirSync(folder("plans"))) {
  if (isApproved(id) && !isAtWork(id) && !isFinished(linesOf(id))) startWorker(id);
}

const server = createServer((request, response) =>
  route(request, response).catch((thrown) => {
    console.error(thrown);
    response.destroy();
  }),
);
server.listen(Number(process.argv[3] ?? 0), "127.0.0.1", () =>
  console.log(`http://127.0.0.1:${server.address().port}`),
);

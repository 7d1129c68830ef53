// A service that keeps one stack for each customer, all in one process.
//   PUT /customers/acme?replicas=2 deploys it, and DELETE /customers/acme destroys it.
import { createServer } from "node:http";
import { Engine } from "@yuba/engine";
import { memoryBackend } from "@yuba/state";

const files = {
  "main.tf": `
    variable "customer" { type = string }
    variable "replicas" { type = number }

    resource "terraform_data" "server" {
      count = var.replicas
      input = "\${var.customer}-\${count.index}"
    }

    output "servers" { value = terraform_data.server[*].output }`,
};

// Each customer is a workspace, with its own state and lock. A real service keeps them in a lasting backend.
const backend = memoryBackend();

export const service = createServer(async (request, response) => {
  const url = new URL(request.url, "http://localhost");
  const [, customer] = /^\/customers\/([a-z0-9-]+)$/.exec(url.pathname) ?? [];
  const mode = { PUT: "normal", DELETE: "destroy" }[request.method];
  if (!customer || !mode) return response.writeHead(404).end();

  const variables = { customer, replicas: url.searchParams.get("replicas") ?? 1 };
  const engine = new Engine({ files, variables, backend, workspace: customer });
  // Fewer replicas means deleting servers, which apply does only with approval.
  const { ok, value, diagnostics } = await engine.apply({ mode, approve: () => true, lockTimeoutMs: 60_000 });
  const body = ok ? { ...value.counts, ...value.outputs } : { errors: diagnostics.map(({ summary }) => summary) };
  response.writeHead(ok ? 200 : 422, { "content-type": "application/json" }).end(JSON.stringify(body));
});

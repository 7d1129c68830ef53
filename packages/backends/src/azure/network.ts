import type { Agent } from "node:http";
import type { HttpClient, HttpRequest } from "@yuba/net";

/** For the small JSON services that credentials come from. `what` names the service in errors. */
export async function fetchJson(
  what: string,
  request: HttpRequest,
  client: HttpClient,
): Promise<Record<string, unknown>> {
  const { status, body } = await client.fetch({ ...request, retries: { max: 2, maxWaitMs: 5000 } });
  if (status !== 200) throw new Error(`${what} answered with HTTP status ${status}`);
  try {
    return Object(JSON.parse(body.toString())) as Record<string, unknown>;
  } catch {
    throw new Error(`${what} did not answer with JSON`);
  }
}

/** Azure's libraries prefer an agent to any proxy. Naming one keeps them from parsing the process's, by other rules. */
export async function networkOptions(
  client: HttpClient,
): Promise<{ agent: Agent; proxyOptions: { host: string; port: number } }> {
  return { agent: await client.agent(), proxyOptions: { host: "http://localhost", port: 0 } };
}

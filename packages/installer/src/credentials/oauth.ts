import { once } from "node:events";
import type { Server } from "node:http";
import { fail, failAs } from "../failure.js";
import { Hosts } from "../net/hosts.js";
import { expectOk, fieldsOf, jsonOf, listOf, webUrl, type Http } from "../net/http.js";
import type { LoginOptions } from "./options.js";
import type { TokenStore } from "./store.js";

const PATIENCE_MINUTES = 15;

export async function requestToken(host: string, store: TokenStore, options: LoginOptions): Promise<string> {
  const hosts = new Hosts(options);
  const { offered, base } = await hosts.services(host);
  const service = offered["login.v1"] === undefined ? undefined : fieldsOf(offered["login.v1"]);
  const askToken = offered["tfe.v2"] === undefined ? undefined : options.askToken;
  const byCode = service && listOf(service.grant_types ?? ["authz_code"]).includes("authz_code");
  if (!byCode && !askToken) {
    const lack = service ? "only grant types other than authz_code" : "no login.v1 service";
    failAs(
      "unsupported",
      "Host does not support login",
      `${host} offers ${lack}. Put a token in a credentials block or TF_TOKEN_*.`,
    );
  }
  if (options.confirm && !(await options.confirm(store)))
    failAs("not-approved", "Login cancelled", "No credentials were changed.");
  if (byCode) return authorize(service, base, hosts.http, options);

  const api = webUrl(offered["tfe.v2"], base);
  await options.openBrowser(new URL("/app/settings/tokens?source=terraform-login", api).href);
  const token = (await askToken!()).trim();
  expectOk(
    await hosts.http.fetch(new URL("account/details", api.href.replace(/\/?$/, "/")), {
      authorization: `Bearer ${token}`,
    }),
  );
  return token;
}

/** OAuth's authorization code grant, with PKCE. */
async function authorize(
  service: Record<string, unknown>,
  base: URL,
  http: Http,
  options: LoginOptions,
): Promise<string> {
  const { createHash, randomBytes } = await import("node:crypto");
  const [page, tokenUrl] = [webUrl(service.authz, base), webUrl(service.token, base)];
  const client_id =
    typeof service.client === "string" ? service.client : fail("Invalid answer", "login.v1 names no client.");
  const [state, code_verifier] = [randomBytes(16).toString("hex"), randomBytes(48).toString("base64url")];
  const server = (await import("node:http")).createServer();
  try {
    const redirect_uri = `http://localhost:${await listen(server, listOf(service.ports))}/login`;
    const scope = listOf(service.scopes).join(" ");
    const code_challenge = createHash("sha256").update(code_verifier).digest("base64url");
    const query = {
      response_type: "code",
      client_id,
      redirect_uri,
      state,
      code_challenge,
      code_challenge_method: "S256",
    };
    for (const [name, value] of Object.entries({ ...query, ...(scope && { scope }) }))
      page.searchParams.set(name, value);

    const answer = await awaitReturn(server, state, page, options);
    const code =
      answer.get("code") || fail("Login refused", `The host answered ${JSON.stringify(answer.get("error"))}.`);
    const form = new URLSearchParams({
      grant_type: "authorization_code",
      code,
      client_id,
      redirect_uri,
      code_verifier,
    });
    const token = jsonOf(await http.fetch(tokenUrl, { form })).access_token;
    return typeof token === "string" && token ? token : fail("Invalid answer", "The host sent no access token.");
  } finally {
    server.close();
    server.closeAllConnections();
  }
}

async function listen(server: Server, ports: readonly unknown[]): Promise<number> {
  const [first = 1024, last = 65535] = ports.map(Number);
  if (!(first >= 1024 && first <= last && last <= 65535))
    fail("Invalid answer", "login.v1 gives an unusable range of ports.");
  const count = last - first + 1;
  const start = Math.floor(Math.random() * count);
  for (let tries = 0; tries < Math.min(count, 100); tries++) {
    const port = first + ((start + tries) % count);
    if (await once(server.listen(port, "127.0.0.1"), "listening").catch(() => false)) return port;
  }
  return fail("No free port", `Logging in needs a local port from ${first} to ${last}.`);
}

/** Opens the page, and waits for the browser to come back with our own `state`. */
function awaitReturn(server: Server, state: string, page: URL, options: LoginOptions): Promise<URLSearchParams> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => resolve(new URLSearchParams({ error: `nothing for ${PATIENCE_MINUTES} minutes` }));
    const timer = setTimeout(giveUp, PATIENCE_MINUTES * 60_000);
    server.on("close", () => clearTimeout(timer));
    server.on("request", (request, response) => {
      const query = new URLSearchParams(request.url?.replace(/^[^?]*/, ""));
      const ours = query.get("state") === state;
      response.writeHead(ours ? 200 : 400, { "content-type": "text/plain" });
      if (ours) response.end("You can close this page and go back to your terminal.\n", () => resolve(query));
      else response.end("This is not the login that Yuba is waiting for.\n");
    });
    options.signal?.throwIfAborted();
    options.signal?.addEventListener("abort", () => reject(new Error("interrupted")), { once: true });
    Promise.resolve(options.openBrowser(page.href)).catch(reject);
  });
}

import { type HttpReply } from "@yuba/net";
import { remembered } from "../concurrency.js";
import { tokenFor } from "../credentials/tokens.js";
import { fail } from "../failure.js";
import { hostNamed } from "../hostname.js";
import type { InstallOptions } from "../options.js";
import { Http, jsonOf, webUrl } from "./http.js";

export interface Services {
  readonly offered: Readonly<Record<string, unknown>>;
  /** What relative addresses among them start from. */
  readonly base: URL;
}

/** Service discovery and credentials, each looked up once per host. */
export class Hosts {
  readonly http: Http;
  readonly #options: InstallOptions;
  readonly #services = new Map<string, Promise<Services>>();
  readonly #tokens = new Map<string, Promise<string | undefined>>();

  constructor(options: InstallOptions) {
    this.#options = options;
    this.http = new Http(options);
  }

  /** With the token of `hostname`, which may differ from the URL's host when that is where its services are. */
  async fetch(hostname: string, url: URL): Promise<HttpReply> {
    return this.http.fetch(url, { authorization: await this.authorization(hostname) });
  }

  async authorization(hostname: string): Promise<string | undefined> {
    const host = hostNamed(hostname);
    const token = await remembered(this.#tokens, host, () => tokenFor(host, this.#options));
    return token && `Bearer ${token.trim()}`;
  }

  services(hostname: string): Promise<Services> {
    const host = hostNamed(hostname);
    return remembered(this.#services, host, async () => {
      const base = new URL(`https://${host}/.well-known/terraform.json`);
      const configured = this.#options.cliConfig.hosts.get(host);
      if (configured) return { offered: configured, base };
      const reply = await this.fetch(host, base);
      return { offered: reply.status === 404 ? {} : jsonOf(reply), base: reply.url };
    });
  }

  /** Asks one of a host's registries for a path. */
  async ask(hostname: string, registry: "providers" | "modules", path: string): Promise<HttpReply> {
    const { offered, base } = await this.services(hostname);
    const address = offered[`${registry}.v1`];
    if (address === undefined) {
      fail("Not a registry", `${hostname} offers no ${registry}.v1 service. Check the source's host name.`);
    }
    const root = webUrl(address, base);
    if (root.username || root.password) fail("Invalid address", `${hostname} gives a service URL with credentials.`);
    if (!root.pathname.endsWith("/")) root.pathname += "/";
    return this.fetch(hostname, new URL(path, root));
  }
}

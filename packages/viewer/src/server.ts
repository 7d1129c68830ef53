import type { AddressInfo } from "node:net";
import { DiagnosticError, errorOf } from "@yuba/diagnostics";
import { contentPolicy } from "./policy.js";

/** Where a page is served. */
export interface ServeOptions {
  /** By default any that is free. */
  readonly port?: number | undefined;
}

/** A page that is being served. */
export interface ServedPage {
  /** It ends in the token, so whoever on this machine has it can read the page. */
  readonly url: string;
  /** Stops listening, and drops the connections that are open. */
  close(): Promise<void>;
}

const LOOPBACK = "127.0.0.1";

/** Serves a page from `renderPage` on loopback. It rejects with a `DiagnosticError` if it cannot have the port. */
export async function servePage(page: string, { port = 0 }: ServeOptions = {}): Promise<ServedPage> {
  const { randomBytes, timingSafeEqual } = await import("node:crypto");
  const { createServer } = await import("node:http");
  const path = Buffer.from(`/${randomBytes(24).toString("base64url")}`);
  const body = Buffer.from(page);
  const headers = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": `${await contentPolicy()}; frame-ancestors 'none'`,
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
  };

  const server = createServer(({ method, url = "", headers: { host = "" } }, response) => {
    const refuse = (status: number, text: string, more = {}): void => {
      response.writeHead(status, { ...headers, ...more, "Content-Type": "text/plain" }).end(`${text}\n`);
    };
    const asked = Buffer.from(url.replace(/\?.*/, ""));
    // Another site can point its own name at loopback. Any port will do, since a tunnel may change it.
    if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/i.test(host))
      refuse(403, "This page is served only as 127.0.0.1 or localhost.");
    else if (asked.length !== path.length || !timingSafeEqual(asked, path))
      refuse(404, "Open the whole address that was printed.");
    else if (method !== "GET" && method !== "HEAD") refuse(405, "This page can only be read.", { Allow: "GET, HEAD" });
    else
      response
        .writeHead(200, { ...headers, "Content-Type": "text/html; charset=utf-8", "Content-Length": body.length })
        .end(body);
  });

  try {
    await new Promise<void>((resolve, reject) => server.on("error", reject).listen(port, LOOPBACK, resolve));
  } catch (thrown) {
    const { code = "", message } = thrown as NodeJS.ErrnoException;
    const detail = `Port ${port} cannot be used: ${REASONS[code] ?? message}. Choose another, or none for any that is free.`;
    throw new DiagnosticError(errorOf("system", "Cannot serve the page", detail));
  }
  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}${path.toString()}`,
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}

const REASONS: Readonly<Record<string, string>> = {
  EADDRINUSE: "another program has it",
  EACCES: "permission is denied",
  ERR_SOCKET_BAD_PORT: "a port is a whole number up to 65535",
};

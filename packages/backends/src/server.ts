// One spelling for a server, by which two configurations are seen to mean the same one.

export const hostOf = (host: string): string =>
  /^(localhost\.?|127\.0\.0\.1|\[?::1\]?)$/i.test(host) ? "localhost" : host.toLowerCase().replace(/\.$/, "");

/** A URL's host, and its port if that is not its scheme's usual one. */
export function serverOf(url: string): string {
  const { hostname, port } = new URL(url);
  return hostOf(hostname) + (port && `:${port}`);
}

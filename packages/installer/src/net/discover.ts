import type { InstallOptions } from "../options.js";

/** The services that a host offers, what their relative addresses start from, and the user's token for it as a header. */
export async function discoverHost(
  hostname: string,
  options: InstallOptions,
): Promise<{ offered: Readonly<Record<string, unknown>>; base: URL; authorization: string | undefined }> {
  const hosts = new (await import("./hosts.js")).Hosts(options);
  try {
    return { ...(await hosts.services(hostname)), authorization: await hosts.authorization(hostname) };
  } finally {
    await hosts.http.client.close();
  }
}

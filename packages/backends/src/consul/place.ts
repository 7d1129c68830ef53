import { DEFAULT_WORKSPACE } from "@yuba/state";
import type { Settings } from "../settings.js";

export const keyOf = (settings: Settings, workspace: string): string =>
  settings.text("path")!.replace(/^\/+/, "") + (workspace === DEFAULT_WORKSPACE ? "" : `-env:${workspace}`);

/** The agent's URL, with the query that every request carries. */
export function addressOf(settings: Settings): URL {
  const given = settings.text("address", "CONSUL_HTTP_ADDR") ?? "127.0.0.1:8500";
  const [, written, rest] = /^(?:(\w+):\/\/)?(.*)$/s.exec(given)!;
  if (written && !/^https?$/.test(written))
    throw new Error(`"address" must be HOST:PORT; ${written}:// is not supported`);
  const secure =
    written === "https" || (settings.text("scheme") ?? (settings.flag("", "CONSUL_HTTP_SSL") && "https")) === "https";
  const text = `${secure ? "https" : "http"}://${rest}`;
  if (!URL.canParse(text)) throw new Error('"address" must be HOST:PORT');
  const url = new URL(text);
  const query = {
    dc: settings.text("datacenter"),
    ns: settings.variable("CONSUL_NAMESPACE"),
    partition: settings.variable("CONSUL_PARTITION"),
  };
  for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value);
  return url;
}

import { join } from "node:path";
import { basicAuthorization, shownUrl } from "@yuba/net";
import { resolvePath } from "@yuba/paths";
import { homeOf } from "../../cli-config/paths.js";
import { readText } from "../../disk.js";
import { fail, failAs } from "../../failure.js";
import { expectOk, webUrl } from "../../net/http.js";
import type { Place } from "../../options.js";
import { archiveFormat, getArchive, withoutParameters, type Getter } from "./getter.js";

/** An archive, or a page that names the real source. */
export const getHttp: Getter = async (getting) => {
  const given = webUrl(getting.url);
  const [url, format] = [withoutParameters(given, ["archive", "checksum"]), archiveFormat(given)];
  const authorization = url.username ? undefined : fromNetrc(url, getting.options);
  if (format) return getArchive(getting, format, (file) => getting.http.download(url, file, { authorization }));
  if (given.searchParams.has("checksum"))
    failAs("unsupported", "Unsupported checksum", "Only an archive can have a checksum.");

  url.search += `${url.search && "&"}terraform-get=1`;
  const reply = await getting.http.fetch(url, { authorization });
  expectOk(reply);
  const location = reply.headers["x-terraform-get"] || fromMetaTag(reply.body.toString());
  if (typeof location === "string") return referredTo(location, reply.url);
  const detail = `${shownUrl(url)} names no source with X-Terraform-Get. If it is an archive, add "?archive=zip" or the like.`;
  return fail("Module not found", detail);
};

export function referredTo(location: string, from: URL): string {
  return /^\.{0,2}\//.test(location) ? webUrl(location, from).href : location;
}

function fromMetaTag(page: string): string | undefined {
  const tag = page.match(/<meta\s[^<>]*>/gi)?.find((tag) => /\sname=["']?terraform-get["'\s]/i.test(tag));
  return /\scontent=(["'])(.*?)\1/is.exec(tag ?? "")?.[2]?.replaceAll("&amp;", "&");
}

function fromNetrc({ host, hostname }: URL, place: Place): string | undefined {
  const home = homeOf(place);
  const file = place.env.NETRC ? resolvePath(place.directory, place.env.NETRC) : home && join(home, ".netrc");
  const words = ((file && readText(file)) ?? "").replace(/^\s*#.*/gm, "").split(/\s+/);
  const entries: Record<string, string | undefined>[] = [];
  for (let at = 0; at < words.length; at++) {
    const word = words[at]!;
    if (word === "machine" || word === "default") entries.push({});
    if (/^(machine|login|password|account)$/.test(word)) (entries.at(-1) ?? {})[word] = words[++at];
  }
  const entry = [host, hostname, undefined]
    .map((name) => entries.find(({ machine }) => machine === name))
    .find(Boolean);
  return entry && basicAuthorization(entry.login ?? "", entry.password ?? "");
}

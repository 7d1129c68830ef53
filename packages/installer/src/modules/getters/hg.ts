import { percentDecoded } from "@yuba/net";
import { failAs } from "../../failure.js";
import { traced } from "../../net/http.js";
import { run } from "../../run.js";
import { parseUrl, withoutParameters, type Getter } from "./getter.js";

export const getMercurial: Getter = async ({ url: given, into, options }) => {
  const url = parseUrl(given);
  if (
    !/^(https?|ssh|file):$/.test(url.protocol) ||
    [url.username, url.host].some((part) => percentDecoded(part).startsWith("-"))
  )
    failAs("invalid-input", "Invalid module source", "A Mercurial source must be an http, https, ssh or file URL.");
  const revision = url.searchParams.get("rev");
  const args = ["clone", "--noninteractive", "--quiet", ...(revision ? [`--updaterev=${revision}`] : [])];
  const request = { kind: "hg", method: "clone", url: `${url.protocol}//${url.host}${url.pathname}` } as const;
  await traced(options, request, () => run("hg", [...args, "--", withoutParameters(url, ["rev"]).href, into], options));
  return undefined;
};

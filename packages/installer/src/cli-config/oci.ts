import { dirname } from "node:path";
import { resolvePath } from "@yuba/paths";
import { normalHostname } from "../hostname.js";
import type { OciSettings } from "./model.js";
import { blockOf, refuse, stringOf, stringsOf, type Item } from "./syntax.js";

const find = (block: Item, key: string): Item | undefined => blockOf(block).findLast((item) => item.key === key);

function textIn(block: Item, key: string): string | undefined {
  const item = find(block, key);
  return item && stringOf(item);
}

/** An `oci_credentials` block. */
export function readOciLogins(item: Item): NonNullable<OciSettings["logins"]> {
  return blockOf(item).map((block) => {
    const [first = "", ...path] = block.key.split("/");
    const host = normalHostname(first);
    if (!host || path.includes(""))
      refuse("This must be a host name, with any start of a repository's name.", block.range);
    const names = ["username", "password", "access_token", "refresh_token", "docker_credentials_helper"];
    const [username, password, accessToken, refreshToken, helper] = names.map((name) => textIn(block, name));
    const ways = [username || password, accessToken || refreshToken, helper].filter(Boolean);
    if (ways.length !== 1 || !username !== !password)
      refuse(
        "Give one of: username with password, access_token with refresh_token, docker_credentials_helper.",
        block.range,
      );
    return [[host, ...path].join("/"), { username, password, accessToken, refreshToken, helper }];
  });
}

/** An `oci_default_credentials` block. */
export function readOciDefaults(block: Item): OciSettings {
  const [discover, named] = [find(block, "discover_ambient_credentials"), find(block, "docker_style_config_files")];
  if (discover && typeof discover.value !== "boolean")
    refuse(`"${discover.key}" must be true or false.`, discover.range);
  const files = named && stringsOf(named).map((path) => resolvePath(dirname(block.range.file.name), path));
  return { files: discover?.value === false ? [] : files, helper: textIn(block, "docker_credentials_helper") };
}

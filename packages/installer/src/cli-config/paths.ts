import { join } from "node:path";
import { resolvePath } from "@yuba/paths";
import { statOf } from "../disk.js";
import type { Place } from "../options.js";

export function homeOf({ homeDirectory, env }: Place): string | undefined {
  return homeDirectory || env.HOME || undefined;
}

export function namedConfigFile({ env, directory }: Place): string | undefined {
  const name = env.TF_CLI_CONFIG_FILE || env.TERRAFORM_CONFIG;
  return name ? resolvePath(directory, name) : undefined;
}

export function usualConfigFile(place: Place): string | undefined {
  const [home, { XDG_CONFIG_HOME, APPDATA }] = [homeOf(place), place.env];
  return [
    APPDATA && join(APPDATA, "tofu.rc"),
    APPDATA && join(APPDATA, "terraform.rc"),
    home && join(home, ".tofurc"),
    home && join(home, ".terraformrc"),
    XDG_CONFIG_HOME && join(XDG_CONFIG_HOME, "opentofu", "tofurc"),
  ].find((path) => path && statOf(path));
}

function usualDirectory(place: Place): string | undefined {
  const home = homeOf(place);
  return place.env.APPDATA ? join(place.env.APPDATA, "terraform.d") : home && join(home, ".terraform.d");
}

export function configDirectory(place: Place): string | undefined {
  const usual = usualDirectory(place);
  const { XDG_CONFIG_HOME } = place.env;
  return XDG_CONFIG_HOME && !(usual && statOf(usual)) ? join(XDG_CONFIG_HOME, "opentofu") : usual;
}

/** Where the user's own providers and credentials helpers are. */
export function userPluginDirectories(place: Place): string[] {
  const { XDG_DATA_HOME } = place.env;
  return [usualDirectory(place), XDG_DATA_HOME && join(XDG_DATA_HOME, "opentofu")].flatMap((directory) =>
    directory ? [join(directory, "plugins")] : [],
  );
}

/** The folders that count as filesystem mirrors when there is no `provider_installation` block. */
export function impliedMirrors(place: Place, system: string): string[] {
  const [home, { XDG_DATA_HOME, XDG_DATA_DIRS, APPDATA }] = [homeOf(place), place.env];
  const under = (bases: (string | undefined)[], folder: string): string[] =>
    bases.flatMap((base) => (base ? [join(base, folder, "plugins")] : []));
  const xdg = [
    XDG_DATA_HOME || (home && join(home, ".local/share")),
    ...(XDG_DATA_DIRS || "/usr/local/share:/usr/share").split(":"),
  ];
  const shared =
    system === "darwin"
      ? under([home, "/"], "Library/Application Support/io.terraform")
      : system === "windows"
        ? under([APPDATA], "HashiCorp/Terraform")
        : under(xdg, "terraform");
  return [join(place.directory, "terraform.d", "plugins"), ...userPluginDirectories(place), ...shared];
}

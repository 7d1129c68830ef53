import { DEFAULT_WORKSPACE } from "@yuba/state";
import type { Settings } from "../settings.js";

/** Which of an organization's workspaces a configuration uses, and what it calls them. */
export interface Mapping {
  readonly hostname: string;
  readonly organization: string;
  /** What the only workspace is called here, if there is just one. */
  readonly only?: string;
  readonly prefix?: string;
  readonly tags?: readonly string[];
  readonly project?: string;
  /** A workspace's name on the server; nothing if it can have none. */
  readonly nameOf: (workspace: string) => string | undefined;
}

function needed(settings: Settings, name: string, ...variables: string[]): string {
  const value = settings.text(name, ...variables);
  if (!value) throw new Error(`Set ${[`"${name}"`, ...variables].join(" or ")}, which has no default`);
  return value;
}

export function remoteMapping(settings: Settings): Mapping {
  const server = { hostname: needed(settings, "hostname"), organization: needed(settings, "organization") };
  const [name, prefix] = ["name", "prefix"].map((key) => settings.nested("workspaces").text(key));
  if (name)
    return { ...server, only: DEFAULT_WORKSPACE, nameOf: (given) => (given === DEFAULT_WORKSPACE ? name : undefined) };
  if (!prefix) throw new Error('Set "name" or "prefix" in a "workspaces" block');
  const prefixed = (given: string): string => (given.startsWith(prefix) ? given : prefix + given);
  return { ...server, prefix, nameOf: (given) => (given === DEFAULT_WORKSPACE ? undefined : prefixed(given)) };
}

export function cloudMapping(settings: Settings): Mapping {
  const workspaces = settings.nested("workspaces");
  const server = {
    hostname: needed(settings, "hostname", "TF_CLOUD_HOSTNAME"),
    organization: needed(settings, "organization", "TF_CLOUD_ORGANIZATION"),
    project: workspaces.text("project", "TF_CLOUD_PROJECT"),
  };
  const tags = workspaces.list("tags");
  if (tags.length > 0) return { ...server, tags, nameOf: (given) => (given === DEFAULT_WORKSPACE ? undefined : given) };
  const name = workspaces.text("name", "TF_WORKSPACE");
  if (!name) throw new Error('Set "name" or "tags" in a "workspaces" block, or set TF_WORKSPACE');
  // A state that is migrated from or to a backend with no workspaces goes by the default name.
  return {
    ...server,
    only: name,
    nameOf: (given) => (given === name || given === DEFAULT_WORKSPACE ? name : undefined),
  };
}

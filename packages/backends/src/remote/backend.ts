import { DiagnosticError, errorOf } from "@yuba/diagnostics";
import { DEFAULT_WORKSPACE, type Backend, type StateStore } from "@yuba/state";
import type { Settings } from "../settings.js";
import type { BackendContext } from "../types.js";
import { Api } from "./api.js";
import type { Mapping } from "./mapping.js";
import { Organization } from "./organization.js";
import { workspaceStore } from "./store.js";

const refusal = (summary: string, detail: string): DiagnosticError =>
  new DiagnosticError(errorOf("unsupported", summary, detail));

export async function openRemote(settings: Settings, mapping: Mapping, context: BackendContext): Promise<Backend> {
  const { hostname, only, prefix = "" } = mapping;
  if (!context.discover) throw new Error('Its context needs "discover", such as discoverHost of @yuba/installer');
  const { offered, base, authorization: stored } = await context.discover(hostname);
  const address = ["tfe.v2", "tfe.v2.1", "state.v2"].map((id) => offered[id]).find((one) => typeof one === "string");
  if (!address) throw new Error(`${hostname} offers no tfe.v2 service. Check "hostname"`);
  const token = settings.text("token");
  const authorization = token ? `Bearer ${token.trim()}` : stored;
  if (!authorization) throw new Error(`There is no token for ${hostname}. Run "yuba login ${hostname}"`);
  const client = settings.httpClient();
  const api = new Api(client, new URL(address.replace(/\/?$/, "/"), base), authorization);
  const organization = new Organization(api, mapping);
  const offersRuns = await organization.offersRuns().catch(async (cause: unknown) => {
    await client.close();
    throw cause;
  });

  function nameOf(workspace: string): string {
    const name = mapping.nameOf(workspace);
    if (name) return name;
    if (only) throw refusal("Workspaces are not supported", `This backend is set to one workspace, "${only}".`);
    const detail =
      'With "prefix" or "tags" every workspace has a name. Use "yuba workspace new NAME" or "yuba workspace select NAME". ' +
      'To move a default workspace here, save it with "yuba state pull" and give it to "yuba workspace new -state=FILE NAME".';
    throw refusal("There is no default workspace", detail);
  }

  return {
    store: (workspace) =>
      workspace === DEFAULT_WORKSPACE && !only
        ? refusingStore(`${hostname}/${mapping.organization}`, async () => nameOf(workspace))
        : workspaceStore(api, organization, mapping, nameOf(workspace)),
    workspaces: async () => (only ? [only] : (await organization.names()).map((name) => name.slice(prefix.length))),
    async createWorkspace(workspace) {
      await organization.ensure(nameOf(workspace));
    },
    deleteWorkspace: (workspace) => organization.delete(nameOf(workspace)),
    async checkRun(workspace) {
      const { attributes } = await organization.ensure(nameOf(workspace));
      const mode = attributes["execution-mode"] ?? (attributes.operations ? "remote" : "local");
      if (mode === "local" || !offersRuns || settings.variable("TF_FORCE_LOCAL_BACKEND")) return;
      const detail =
        `The workspace "${attributes.name}" has the execution mode "${mode}", and Yuba makes its runs on this machine, ` +
        `without the variables that ${hostname} keeps. Set the mode to "local" in the workspace's settings, or set ` +
        "TF_FORCE_LOCAL_BACKEND=1 and give the variables yourself.";
      throw refusal("Remote execution is not supported", detail);
    },
    close: () => client.close(),
  };
}

/** It fails only once it is used, so that a migration with nothing to copy to it goes through. */
function refusingStore(id: string, refuse: () => Promise<unknown>): StateStore {
  const use = refuse as () => Promise<never>;
  return { id, read: use, write: use, lock: use, unlock: use };
}

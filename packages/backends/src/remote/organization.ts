import type { Api, Resource } from "./api.js";
import type { Mapping } from "./mapping.js";

/** The workspaces of one organization, by their names on the server. */
export class Organization {
  readonly #api: Api;
  readonly #mapping: Mapping;
  readonly #path: string;

  constructor(api: Api, mapping: Mapping) {
    this.#api = api;
    this.#mapping = mapping;
    this.#path = `organizations/${encodeURIComponent(mapping.organization)}`;
  }

  /** Whether the server can make runs of its own for it. */
  async offersRuns(): Promise<boolean> {
    const { organization, hostname } = this.#mapping;
    const entitlements = await this.#api.find(`${this.#path}/entitlement-set`);
    if (!entitlements) throw new Error(`${hostname} has no organization "${organization}" that the token may see`);
    return entitlements.attributes.operations === true;
  }

  find(name: string): Promise<Resource | undefined> {
    return this.#api.find(`${this.#path}/workspaces/${encodeURIComponent(name)}`);
  }

  /** One that is missing is created, for local runs. */
  async ensure(name: string): Promise<Resource> {
    const workspace = (await this.find(name)) ?? (await this.#create(name));
    const missing = this.#mapping.tags?.filter((tag) => !workspace.attributes["tag-names"]?.includes(tag)) ?? [];
    const data = missing.map((tag) => ({ type: "tags", attributes: { name: tag } }));
    if (data.length > 0)
      await this.#api.call("POST", `workspaces/${workspace.id}/relationships/tags`, { body: { data } });
    return workspace;
  }

  async names(): Promise<string[]> {
    const { prefix = "", tags } = this.#mapping;
    const project = await this.#project();
    const filters = { "search[name]": prefix, "search[tags]": tags?.join(","), "filter[project][id]": project?.id };
    const workspaces = await this.#api.list(`${this.#path}/workspaces`, filters);
    return workspaces.map(({ attributes }) => attributes.name).filter((name) => name.startsWith(prefix));
  }

  async delete(name: string): Promise<void> {
    await this.#api.call("DELETE", `${this.#path}/workspaces/${encodeURIComponent(name)}`, { expected: 404 });
  }

  async #project(): Promise<Resource | undefined> {
    const { project } = this.#mapping;
    const found = project ? await this.#api.list(`${this.#path}/projects`, { "filter[names]": project }) : [];
    return found.find(({ attributes }) => attributes.name === project);
  }

  async #create(name: string): Promise<Resource> {
    const { project } = this.#mapping;
    const parent =
      project &&
      ((await this.#project()) ??
        (await this.#api.create(`${this.#path}/projects`, { type: "projects", attributes: { name: project } })));
    try {
      return await this.#api.create(`${this.#path}/workspaces`, {
        type: "workspaces",
        attributes: { name, "execution-mode": "local" },
        ...(parent && { relationships: { project: { data: { type: "projects", id: parent.id } } } }),
      });
    } catch (cause) {
      // Another run may have created it meanwhile.
      const found = await this.find(name);
      if (!found) throw cause;
      return found;
    }
  }
}

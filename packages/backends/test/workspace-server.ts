// The tfe.v2 API for one organization, "acme", as its reference describes it. Lists have two items to a page.
import { createHash } from "node:crypto";

const HEADERS = { "content-type": "application/vnd.api+json", "tfp-api-version": "2.6" };
const reply = (status, body) => [status, body, HEADERS];
const refuse = (status, title) => reply(status, { errors: [{ status: String(status), title }] });

export function workspaceServer() {
  const workspaces = new Map();
  const add = (name, mode = "local") => {
    const attributes = {
      name,
      "execution-mode": mode,
      "terraform-version": "latest",
      "tag-names": [],
      permissions: {},
    };
    workspaces.set(name, { resource: { id: `ws-${name}`, type: "workspaces", attributes } });
    return workspaces.get(name);
  };

  function collection(method, query, data) {
    if (method === "POST") {
      if (workspaces.has(data.attributes.name)) return refuse(422, "Name has already been taken");
      const { resource } = add(data.attributes.name, data.attributes["execution-mode"]);
      resource.attributes["tag-names"] = data.relationships?.tags?.data.map(({ attributes }) => attributes.name) ?? [];
      return reply(201, { data: resource });
    }
    const [tag, page] = [query.get("search[tags]"), Number(query.get("page[number]") ?? 1)];
    const all = [...workspaces.values()]
      .map(({ resource }) => resource)
      .filter(({ attributes }) => attributes.name.includes(query.get("search[name]") ?? ""))
      .filter(({ attributes }) => !tag || attributes["tag-names"].includes(tag));
    const pages = Math.ceil(all.length / 2);
    const pagination = { "current-page": page, "total-pages": pages, "next-page": page < pages ? page + 1 : null };
    return reply(200, { data: all.slice(page * 2 - 2, page * 2), meta: { pagination } });
  }

  function addVersion(workspace, { state, md5, serial, lineage, force, "json-state-outputs": outputs }) {
    if (!state) return refuse(422, "param is missing or the value is empty: state");
    const [content, last] = [Buffer.from(state, "base64"), workspace.version];
    if (!workspace.locked) return refuse(409, "The workspace is not locked");
    if (createHash("md5").update(content).digest("hex") !== md5) return refuse(422, "Wrong MD5");
    if (!force && last?.lineage && (lineage !== last.lineage || serial <= last.serial)) return refuse(409, "Conflict");
    workspace.version = { content, serial, lineage, outputs: JSON.parse(Buffer.from(outputs ?? "e30=", "base64")) };
    return reply(201, { data: { id: "sv-1", type: "state-versions", attributes: {} } });
  }

  function handle({ method, url, headers, body }) {
    if (url.pathname === "/.well-known/terraform.json") return [200, { "tfe.v2": "/api/v2/", "tfe.v2.1": "/api/v2/" }];
    if (headers.authorization !== "Bearer dummy-token") return refuse(401, "unauthorized");
    const [path, { data }] = [url.pathname.replace("/api/v2/", ""), JSON.parse(String(body) || "{}")];
    if (path === "ping") return reply(204);
    if (path === "organizations/acme/entitlement-set")
      return reply(200, { data: { id: "org-1", type: "entitlement-sets", attributes: { operations: true } } });
    if (path === "organizations/acme/workspaces") return collection(method, url.searchParams, data);
    const [, name, action] = /^(?:organizations\/acme\/workspaces\/|workspaces\/ws-)([^/]+)\/?(.*)/.exec(path) ?? [];
    const workspace = workspaces.get(name);
    if (!workspace) return refuse(404, "not found");
    const { resource, version } = workspace;
    if (method === "DELETE") return workspaces.delete(name) && reply(204);
    if (action === "state-versions") return addVersion(workspace, data.attributes);
    if (action === "relationships/tags")
      resource.attributes["tag-names"].push(...data.map(({ attributes }) => attributes.name));
    if (action.startsWith("actions/")) {
      if (Boolean(workspace.locked) === (action === "actions/lock")) return refuse(409, "conflict");
      workspace.locked = !workspace.locked;
    }
    if (!action.startsWith("current-"))
      return action === "state" ? [200, version.content] : reply(200, { data: resource });
    if (!version) return refuse(404, "not found");
    const attributes = { "hosted-state-download-url": `https://${headers.host}/api/v2/workspaces/ws-${name}/state` };
    if (action === "current-state-version")
      return reply(200, { data: { id: "sv-1", type: "state-versions", attributes } });
    const outputs = Object.entries(version.outputs).map(([id, { value, type }]) => ({
      id,
      type: "state-version-outputs",
      attributes: { name: id, value, "detailed-type": type },
    }));
    return reply(200, { data: outputs });
  }

  return { handle, add };
}

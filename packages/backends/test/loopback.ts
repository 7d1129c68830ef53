// Two small servers: one for the http backend, and Cloud Storage as its API reference describes it.
import { createHash } from "node:crypto";
import { serve, unique } from "./support.js";

export function httpStates() {
  const [states, locks] = [new Map(), new Map()];
  return ({ method, url, body }) => {
    const [key, lock] = [url.pathname, locks.get(url.pathname)];
    if (method === "GET") return states.has(key) ? [200, states.get(key)] : [404];
    const id = method === "POST" ? url.searchParams.get("ID") : JSON.parse(body).ID;
    if (lock ? method === "LOCK" || lock.ID !== id : method === "UNLOCK") return [423, lock];
    if (method === "POST") states.set(key, body);
    else if (method === "LOCK") locks.set(key, JSON.parse(body));
    else locks.delete(key);
    return [200];
  };
}

export async function httpPlace() {
  const { url } = await serve(httpStates());
  return () => {
    const address = `${url}/${unique()}`;
    return { config: { address, lock_address: address, unlock_address: address } };
  };
}

function parts(body, contentType) {
  const boundary = /boundary="?([^";]+)/.exec(contentType)[1];
  const pieces = body.toString("latin1").split(`--${boundary}`).slice(1, -1);
  return pieces.map((piece) => Buffer.from(piece.slice(piece.indexOf("\r\n\r\n") + 4, -2), "latin1"));
}

/** One bucket, "states", listed two objects to a page. */
export function cloudStorage(token = "dummy-token") {
  const objects = new Map();
  let generation = 1_700_000_000_000_000;
  const refuse = (code, message) => [code, { error: { code, message, errors: [{ message }] } }];
  return ({ method, url, headers, body }) => {
    if (headers.authorization !== `Bearer ${token}`) return refuse(401, "Invalid Credentials");
    const query = Object.fromEntries(url.searchParams);
    const json = /^(?:\/upload)?\/storage\/v1\/b\/([^/]+)\/o\/?(.*)$/.exec(url.pathname);
    const [, bucket, encoded] = json ?? /^\/([^/]+)\/(.*)$/.exec(url.pathname);
    if (bucket !== "states") return refuse(404, "The specified bucket does not exist.");
    const name = decodeURIComponent(encoded) || query.name;
    if (!name) {
      const { prefix = "", pageToken = "" } = query;
      const names = [...objects.keys()]
        .filter((key) => key.startsWith(prefix) && !key.slice(prefix.length).includes("/") && key > pageToken)
        .sort();
      return [
        200,
        { items: names.slice(0, 2).map((key) => objects.get(key).resource), nextPageToken: names[2] && names[1] },
      ];
    }
    const [object, keyHash] = [objects.get(name), headers["x-goog-encryption-key-sha256"]];
    if (
      method !== "POST" &&
      (!object || (query.generation ?? object.resource.generation) !== object.resource.generation)
    ) {
      return refuse(404, `No such object: ${bucket}/${name}`);
    }
    if (query.ifGenerationMatch && query.ifGenerationMatch !== (object?.resource.generation ?? "0")) {
      return refuse(412, "At least one of the pre-conditions you specified did not hold.");
    }
    if (method === "DELETE") return objects.delete(name) && [204];
    if (method === "POST") {
      const [described, data] = parts(body, headers["content-type"]);
      const md5Hash = createHash("md5").update(data).digest("base64");
      if ((JSON.parse(described).md5Hash ?? md5Hash) !== md5Hash)
        return refuse(400, "Provided MD5 hash doesn't match.");
      const resource = {
        kind: "storage#object",
        bucket,
        name,
        md5Hash,
        size: String(data.length),
        generation: String(++generation),
      };
      objects.set(name, { resource, data, keyHash });
      return [200, resource];
    }
    if (json && query.alt !== "media") return [200, object.resource];
    if (keyHash !== object.keyHash) return refuse(400, "The provided encryption key is incorrect.");
    return [200, object.data, { "x-goog-generation": object.resource.generation }];
  };
}

export const gcsConfig = (url) => ({
  bucket: "states",
  prefix: `team/${unique()}`,
  access_token: "dummy-token",
  storage_custom_endpoint: `${url}/storage/v1/`,
});

export async function gcsPlace() {
  const { url } = await serve(cloudStorage());
  return () => ({ config: gcsConfig(url) });
}

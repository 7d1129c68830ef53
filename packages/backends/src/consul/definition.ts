import { boolType, stringType } from "@yuba/values";
import { optional, type BackendDefinition } from "../define.js";
import { serverOf } from "../server.js";
import { addressOf, keyOf } from "./place.js";

export const consul = (): BackendDefinition => ({
  attributes: {
    path: { type: stringType, required: true },
    ...optional(stringType, "access_token address scheme datacenter http_auth ca_file cert_file key_file"),
    ...optional(boolType, "gzip lock"),
  },
  check(checks) {
    checks.expect("path", (path) => /[^/]/.test(path), "must not be empty");
    checks.expect("path", (path) => !/(^|\/)\.\.?(\/|$)/.test(path), 'must not have "." or ".." as a part');
    checks.expect("scheme", (scheme) => /^(https?)?$/.test(scheme), "must be http or https");
  },
  identify(settings, workspace) {
    const { href, search } = addressOf(settings);
    return [serverOf(href), search, keyOf(settings, workspace)];
  },
  open: async (settings) => (await import("./backend.js")).openConsul(settings),
});

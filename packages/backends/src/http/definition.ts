import { boolType, isMapping, mapType, numberType, stringType } from "@yuba/values";
import { optional, type BackendDefinition } from "../define.js";
import { serverOf } from "../server.js";

export const http = (): BackendDefinition => ({
  attributes: {
    ...optional(stringType, "address update_method lock_address lock_method unlock_address unlock_method"),
    ...optional(
      stringType,
      "username password client_ca_certificate_pem client_certificate_pem client_private_key_pem",
    ),
    ...optional(numberType, "retry_max retry_wait_min retry_wait_max"),
    skip_cert_verification: boolType,
    headers: mapType(stringType),
  },
  check(checks) {
    const headers = checks.value("headers");
    for (const [name, value] of headers && isMapping(headers) ? headers.entries : []) {
      const refuse = (problem: string): void => checks.refuse("headers", `holds ${JSON.stringify(name)}, ${problem}`);
      if (!/^[\w-]+$/.test(name)) refuse("but a name may have only letters, digits, dashes and underscores");
      else if (/^content-(type|md5)$/i.test(name)) refuse("which the backend sets itself");
      else if (value.kind === "string" && !(value.value.trim() && /^[\t -~]+$/.test(value.value))) {
        refuse("whose value must be printable ASCII and not empty");
      }
    }
  },
  identify(settings, workspace) {
    const address = settings.text("address", "TF_HTTP_ADDRESS") ?? "";
    if (!URL.canParse(address)) throw new Error('Set "address", or TF_HTTP_ADDRESS, to the URL of the state');
    const { pathname, searchParams } = new URL(address);
    searchParams.sort();
    return [serverOf(address), pathname.replace(/\/$/, ""), searchParams.toString(), workspace];
  },
  open: async (settings) => (await import("./backend.js")).openHttp(settings),
});

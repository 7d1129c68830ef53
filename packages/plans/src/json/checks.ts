import { formatModule, parseAddress } from "@yuba/addresses";
import type { CheckResult } from "@yuba/state";
import { compareStrings, type Json } from "@yuba/values";
import { list, object, sortedBy } from "./build.js";

export function checksJson(checks: readonly CheckResult[]): Json | undefined {
  return list(sortedBy(checks, addressOf), ({ kind, address, status, objects = [] }) =>
    object({
      address: declarationJson(kind, address),
      status,
      instances: list(sortedBy(objects, addressOf), (one) =>
        object({
          address: instanceJson(kind, one.address),
          status: one.status,
          problems: list([...one.failures].sort(compareStrings), (message) => object({ message })),
        }),
      ),
    }),
  );
}

const addressOf = ({ address }: { address: string }): string => address;

function declarationJson(kind: CheckResult["kind"], address: string): Json {
  const resource = kind === "resource" ? parseAddress(address).value : undefined;
  return object({
    kind: kind === "output" ? "output_value" : kind,
    mode: resource?.mode,
    module: (resource ? formatModule(resource.module) : moduleOfNamed(address)) || undefined,
    name: address.slice(address.lastIndexOf(".") + 1),
    to_display: address,
    type: resource?.type,
  });
}

function instanceJson(kind: CheckResult["kind"], address: string): Json {
  const resource = kind === "resource" ? parseAddress(address).value : undefined;
  return object({
    instance_key: resource?.key,
    module: (resource ? formatModule(resource.module) : moduleOfNamed(address)) || undefined,
    to_display: address,
  });
}

/** What comes before `output.NAME`, `check.NAME` or `var.NAME`. */
function moduleOfNamed(address: string): string {
  return address.split(".").slice(0, -2).join(".");
}

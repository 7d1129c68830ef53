import type { LockInfo } from "@yuba/state";

/**
 * A lock's description, byte for byte as OpenTofu would write it again after reading it: to release a DynamoDB lock,
 * it asks that the stored text equal its own.
 */
export function formatLock({ ID, Operation, Info, Who, Version, Created }: LockInfo, path: string): string {
  const time = Created.replace(/(\.\d*?)0+Z$/, "$1Z").replace(".Z", "Z");
  const json = JSON.stringify({ ID, Operation, Info, Who, Version, Created: time, Path: path });
  return json.replace(/[<>&\u2028\u2029]/g, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function noSuchLock(storeId: string, id: string): Error {
  return new Error(`${storeId} has no lock with the id ${JSON.stringify(id)}`);
}

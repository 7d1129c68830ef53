import type { Provisioners } from "@yuba/providers";
import type { ProvisionerOptions } from "./common.js";
import { file } from "./file.js";
import { localExec } from "./local-exec.js";
import { remoteExec } from "./remote-exec.js";
import { connectionSchema } from "./ssh/schema.js";

/** The `local-exec`, `remote-exec` and `file` provisioners, for one working directory. */
export function createProvisioners(options: ProvisionerOptions): Provisioners {
  return {
    connectionSchema: connectionSchema(),
    types: new Map([
      ["file", file(options)],
      ["local-exec", localExec(options)],
      ["remote-exec", remoteExec(options)],
    ]),
  };
}

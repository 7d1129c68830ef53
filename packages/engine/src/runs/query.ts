import { writeFileSync } from "node:fs";
import { runQuery, type Listing } from "@yuba/planning";
import { loadWorking } from "../configuration/load.js";
import { prepare, settingsFor, withPool } from "../configuration/prepare.js";
import { givenVariables } from "../configuration/variables.js";
import { findProviders } from "../providers/find.js";
import { withCurrentProviders } from "../providers/former-registry.js";
import type { Context } from "../request/context.js";
import type { Report } from "../request/outcome.js";
import { storageOf, withSession } from "../storage/session.js";
import { GENERATED_HEADER, newFileFor, slotOptions, type ParallelismOptions } from "./plan.js";

/** How to run the `list` blocks. */
export interface QueryOptions extends ParallelismOptions {
  readonly signal?: AbortSignal;
  /** A new file, to which a resource block and an import block are written for each object that the state lacks. */
  readonly generateConfigOut?: string;
}

/** Reads the state without locking it, since it writes none. */
export async function query(context: Context, report: Report, options: QueryOptions): Promise<readonly Listing[]> {
  const path = newFileFor(context, report, options.generateConfigOut);
  const { configuration } = await loadWorking(context, report, undefined, { queries: true });
  const variables = await givenVariables(context, report, configuration.module);
  const storage = await storageOf(context, report, configuration.module);
  const stored = await withSession(context, report, storage, {}, async ({ snapshot }) => snapshot?.state);
  const available = await findProviders(context, report, configuration, stored, storage.encryption);
  const listings = await withPool(available, async (providers) => {
    const { blueprint } = await prepare(context, report, configuration, available, providers);
    const timestamp = new Date().toISOString().replace(/\.\d+Z$/, "Z");
    const inputs = {
      blueprint,
      providers,
      timestamp,
      settings: settingsFor(context, "plan", variables, timestamp),
      state: withCurrentProviders(context, configuration, stored),
      ...context.observers,
    };
    const slots = slotOptions(context, report, configuration, available, options);
    return report.take(await runQuery(inputs, { ...slots, generateConfig: path !== undefined }));
  });
  const blocks = listings.flatMap(({ objects }) =>
    objects.flatMap(({ generated }) => (generated ? `${generated.resource}\n\n${generated.import}\n` : [])),
  );
  if (path && blocks.length > 0) writeFileSync(path, [GENERATED_HEADER, ...blocks].join("\n"), { flag: "wx" });
  return listings;
}

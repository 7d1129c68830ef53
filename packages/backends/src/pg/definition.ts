import { boolType, stringType } from "@yuba/values";
import { optional, type BackendDefinition } from "../define.js";
import { hostOf } from "../server.js";

export const pg = (): BackendDefinition => ({
  attributes: {
    ...optional(stringType, "conn_str schema_name table_name index_name"),
    ...optional(boolType, "skip_schema_creation skip_table_creation skip_index_creation"),
  },
  async identify(settings, workspace) {
    const { connectionConfig, tableOf } = await import("./connection.js");
    const { host, port, database } = connectionConfig(settings);
    return [hostOf(host), port, database, ...tableOf(settings), workspace];
  },
  sdk: ["pg@8"],
  open: async (settings) => (await import("./backend.js")).openPg(settings),
});

import { boolType, stringType } from "@yuba/values";
import { optional, type BackendDefinition } from "../define.js";

export const pg = (): BackendDefinition => ({
  attributes: {
    ...optional(stringType, "conn_str schema_name table_name index_name"),
    ...optional(boolType, "skip_schema_creation skip_table_creation skip_index_creation"),
  },
  open: async (settings) => (await import("./backend.js")).openPg(settings),
});

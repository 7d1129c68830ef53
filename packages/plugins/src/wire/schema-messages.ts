// A provider's schema on the wire. Whatever nests stays bytes until it is needed. A description's kind is 1 for Markdown.

const DESCRIBED_ATTRIBUTE = {
  name: [1, "string"],
  type: [2, "bytes"],
  description: [3, "string"],
  required: [4, "bool"],
  optional: [5, "bool"],
  computed: [6, "bool"],
  sensitive: [7, "bool"],
  descriptionKind: [8, "int"],
  deprecated: [9, "bool"],
} as const;

export const ATTRIBUTE_5 = {
  ...DESCRIBED_ATTRIBUTE,
  writeOnly: [10, "bool"],
  deprecationMessage: [11, "string"],
} as const;
export const ATTRIBUTE_6 = {
  ...DESCRIBED_ATTRIBUTE,
  nested: [10, "bytes"],
  writeOnly: [11, "bool"],
  deprecationMessage: [12, "string"],
} as const;
export const NESTED_ATTRIBUTES = { attributes: [1, "bytes", "repeated"], nesting: [3, "int"] } as const;

/** By their numbers. */
export const NESTINGS = [undefined, "single", "list", "set", "map", "group"] as const;

const NESTED_BLOCK = {
  name: [1, "string"],
  block: [2, "bytes"],
  nesting: [3, "int"],
  minItems: [4, "int"],
  maxItems: [5, "int"],
} as const;

export const BLOCK = {
  attributes: [2, "bytes", "repeated"],
  blocks: [3, NESTED_BLOCK, "repeated"],
  description: [4, "string"],
  descriptionKind: [5, "int"],
  deprecated: [6, "bool"],
  deprecationMessage: [7, "string"],
} as const;

export const SCHEMA = { version: [1, "int"], block: [2, "bytes"] } as const;
const SCHEMA_ENTRY = { name: [1, "string"], schema: [2, SCHEMA] } as const;

export const PARAMETER = {
  name: [1, "string"],
  type: [2, "bytes"],
  allowNull: [3, "bool"],
  allowUnknown: [4, "bool"],
  description: [5, "string"],
  descriptionKind: [6, "int"],
} as const;

const FUNCTION = {
  parameters: [1, PARAMETER, "repeated"],
  variadic: [2, PARAMETER],
  returns: [3, { type: [1, "bytes"] }],
  summary: [4, "string"],
  description: [5, "string"],
  descriptionKind: [6, "int"],
  deprecationMessage: [7, "string"],
} as const;

export const FUNCTION_ENTRY = { name: [1, "string"], definition: [2, FUNCTION] } as const;

export const IDENTITY_SCHEMA_ENTRY = {
  name: [1, "string"],
  schema: [
    2,
    {
      version: [1, "int"],
      attributes: [
        2,
        { name: [1, "string"], type: [2, "bytes"], required: [3, "bool"], optional: [4, "bool"] },
        "repeated",
      ],
    },
  ],
} as const;

export const PROVIDER_SCHEMA = {
  provider: [1, SCHEMA],
  managed: [2, SCHEMA_ENTRY, "repeated"],
  data: [3, SCHEMA_ENTRY, "repeated"],
  diagnostics: [4, "bytes", "repeated"],
  providerMeta: [5, SCHEMA],
  capabilities: [6, { plansDestroy: [1, "bool"], schemaOptional: [2, "bool"], movesState: [3, "bool"] }],
  functions: [7, FUNCTION_ENTRY, "repeated"],
  ephemeral: [8, SCHEMA_ENTRY, "repeated"],
  list: [9, SCHEMA_ENTRY, "repeated"],
  action: [11, { name: [1, "string"], wrapped: [2, { schema: [1, SCHEMA] }] }, "repeated"],
} as const;

export type {
  AttributeSchema,
  BlockSchema,
  FunctionSchema,
  NestedBlockSchema,
  ParameterSchema,
  ProviderSchema,
  ResourceSchema,
  SchemaKind,
} from "./schema.js";
export type {
  Answer,
  ChangeAnswer,
  ChangeRequest,
  DeferralReason,
  FunctionAnswer,
  Identity,
  ListedObject,
  ListRequest,
  ObjectAnswer,
  PrivateData,
  Provider,
  ProviderDiagnostic,
  ProviderFactory,
  RawObject,
  Renewal,
} from "./provider.js";
export type { Provisioner, Provisioners } from "./provisioner.js";
export { blockType, emptyValue, nestedAttributeType } from "./implied.js";
export { decodeBody } from "./decode.js";
export { bodyExpressions, bodyReferences } from "./references.js";
export type { BodyReferences } from "./references.js";
export { markSensitive, nullWriteOnly } from "./flagged.js";
export { attributeAt, checkTraversal } from "./traversal.js";
export { locateDiagnostics } from "./locate.js";
export { coerceValue } from "./coerce.js";
export { defineBlock, defineProviderSchema } from "./define.js";
export type { AttributeDefinition, BlockDefinition, ProviderDefinition, ResourceDefinition } from "./define.js";
export { blockFromJson, blockToJson, providerSchemaToJson } from "./json.js";
export type { BlockJson } from "./json.js";

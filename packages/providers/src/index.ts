export type {
  AttributeSchema,
  BlockSchema,
  FunctionSchema,
  NestedBlockSchema,
  ParameterSchema,
  ProviderSchema,
  ResourceSchema,
} from "./schema.js";
export type {
  Answer,
  ChangeAnswer,
  ChangeRequest,
  DeferralReason,
  FunctionAnswer,
  ObjectAnswer,
  PrivateData,
  Provider,
  ProviderDiagnostic,
  ProviderFactory,
  RawObject,
  Renewal,
} from "./provider.js";
export type { Provisioner, Provisioners } from "./provisioner.js";

import { error, errorOf } from "@yuba/diagnostics";
import {
  defineProviderSchema,
  type Answer,
  type ObjectAnswer,
  type Provider,
  type ProviderFactory,
} from "@yuba/providers";
import { nullValue } from "@yuba/values";
import { callFunction, FUNCTIONS } from "./functions.js";
import { readRemoteState, REMOTE_STATE, validateRemoteState, type BuiltinOptions } from "./remote-state.js";
import { applyData, importData, moveToData, planData, TERRAFORM_DATA, upgradeData } from "./terraform-data.js";
import { validateData } from "./terraform-data.js";

const [DATA, REMOTE] = ["terraform_data", "terraform_remote_state"];
const FINE: Answer = { diagnostics: [] };

const SCHEMA = defineProviderSchema({
  resources: { [DATA]: TERRAFORM_DATA },
  dataSources: { [REMOTE]: REMOTE_STATE },
  functions: FUNCTIONS,
});

function unknownType({ type }: { type: string }): ObjectAnswer {
  const detail = `The built-in provider has the resource ${DATA} and the data source ${REMOTE}, but no such "${type}".`;
  return { value: nullValue(), diagnostics: [error("Unknown resource type", detail)] };
}

function forData<Request extends { type: string }, T>(answer: (request: Request) => T) {
  return async (request: Request): Promise<T | ObjectAnswer> =>
    request.type === DATA ? answer(request) : unknownType(request);
}

/** The provider `terraform.io/builtin/terraform`. It runs in this process and keeps nothing between calls. */
export function builtinProvider(options: BuiltinOptions): ProviderFactory {
  const provider: Provider = {
    schema: async () => SCHEMA,
    validateConfig: async () => FINE,
    configure: async () => FINE,
    async validateResource(request) {
      if (!SCHEMA.resource(request.mode, request.type)) return unknownType(request);
      return request.mode === "data" ? validateRemoteState(request.config, options) : validateData(request.config);
    },
    upgrade: forData(({ stored }) => upgradeData(stored)),
    move: forData(moveToData),
    refresh: forData(({ prior }) => ({ value: prior, diagnostics: [] })),
    plan: forData(planData),
    apply: forData(applyData),
    async import({ type, id }) {
      if (type !== DATA) return { objects: [], diagnostics: unknownType({ type }).diagnostics };
      if (id !== undefined) return { objects: [{ type, value: importData(id) }], diagnostics: [] };
      return {
        objects: [],
        diagnostics: [
          errorOf("provider-call-unsupported", "Import by identity is not supported", `Give the ${DATA} an id.`),
        ],
      };
    },
    read: async (request) => (request.type === REMOTE ? readRemoteState(request, options) : unknownType(request)),
    open: async (request) => unknownType(request),
    renew: async (request) => unknownType(request),
    release: async (request) => unknownType(request),
    call: async (request) => callFunction(request.name, request.arguments),
    stop: async () => {},
    close: async () => {},
  };
  return () => ({ ...provider });
}

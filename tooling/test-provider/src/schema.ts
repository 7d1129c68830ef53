import { defineProviderSchema } from "@yuba/providers";
import { boolType, numberType, stringType } from "@yuba/values";

const required = { type: stringType, required: true };
const computed = { type: stringType, computed: true };

export const schema = defineProviderSchema({
  provider: { attributes: { directory: stringType, log: stringType } },
  resources: {
    test_file: {
      version: 1,
      attributes: {
        id: computed,
        path: required,
        content: stringType,
        size: { type: numberType, computed: true },
        password: { type: stringType, sensitive: true },
        token: { type: stringType, writeOnly: true },
        delay_ms: numberType,
        fail: stringType,
        owner: { nesting: "single", attributes: { name: required } },
      },
      blocks: { label: { nesting: "set", maxItems: 3, attributes: { name: required, shown: boolType } } },
    },
  },
  dataSources: { test_file: { attributes: { path: required, content: computed } } },
  ephemeralResources: { test_token: { attributes: { name: required, renew_ms: numberType, value: computed } } },
  functions: {
    join: {
      summary: "Joins words with a separator, which must not be empty.",
      parameters: [{ name: "separator", type: stringType }],
      variadic: { name: "words", type: stringType },
      returns: stringType,
    },
  },
});

import { dynamicType, stringType, stringValue, unknownValue } from "@yuba/values";
import { aString, aValue, define, textOf, type Definitions } from "../define.js";

export const yamlFunctions: Definitions = {
  yamldecode: define({
    description: "Reads a value from one YAML document.",
    parameters: [aString("src")],
    returnType: dynamicType,
    nullable: true,
    call: ([text]) => (require("./decode.js") as typeof import("./decode.js")).decodeYaml(textOf(text)),
  }),
  yamlencode: define({
    description: "Writes a value as YAML.",
    parameters: [aValue("value", "null", "dynamic")],
    returnType: stringType,
    nullable: true,
    call([value]) {
      const { encodeYaml } = require("./encode.js") as typeof import("./encode.js");
      return value.whollyKnown ? stringValue(encodeYaml(value)) : unknownValue(stringType);
    },
  }),
};

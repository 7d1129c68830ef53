import type { FunctionDefinition } from "@yuba/hcl";
import { stringType, stringValue, unknownValue } from "@yuba/values";
import { assumptionFunctions } from "./assumptions.js";
import { listFunctions } from "./collections/lists.js";
import { mapFunctions } from "./collections/maps.js";
import { searchFunctions } from "./collections/search.js";
import { setFunctions } from "./collections/sets.js";
import { cryptoFunctions } from "./crypto.js";
import { define } from "./define.js";
import { csvFunctions } from "./encoding/csv.js";
import { encodingFunctions } from "./encoding/functions.js";
import { jsonFunctions } from "./encoding/json.js";
import { disk, type Files } from "./files/disk.js";
import { fileFunctions } from "./files/functions.js";
import { pathFunctions } from "./files/paths.js";
import { FileReader } from "./files/reader.js";
import { languageFunctions } from "./language.js";
import { networkFunctions } from "./network.js";
import { numberFunctions } from "./numbers.js";
import { templateFunctions } from "./templates.js";
import { formatFunctions } from "./text/format.js";
import { regexFunctions } from "./text/regex.js";
import { stringFunctions } from "./text/strings.js";
import { timeFunctions } from "./time.js";
import { yamlFunctions } from "./yaml/functions.js";

/** What the built-in functions know of the world outside the configuration. */
export interface FunctionOptions {
  /** The absolute path that relative ones start from: the working directory. */
  readonly baseDirectory: string;
  /** Another name for it, through a link, that `abspath` starts from. */
  readonly spelledDirectory?: string | undefined;
  /** What `~` means. Without it, a path that starts with `~` is an error. */
  readonly homeDirectory?: string | undefined;
  /** The disk, by default. */
  readonly files?: Files | undefined;
  /** While planning, `uuid`, `timestamp` and `bcrypt` are unknown, since applying would give other results. */
  readonly impure: "unknown" | "call";
  /** What `plantimestamp` gives, in RFC 3339. Without it, that is unknown. */
  readonly planTimestamp?: string | undefined;
  /** Asked first for each function that a template calls, so it can add functions there or stand in for built-in ones. */
  readonly extra?: ((name: string) => FunctionDefinition | undefined) | undefined;
}

/** The functions whose results differ from call to call. */
const IMPURE_FUNCTIONS: readonly string[] = ["bcrypt", "timestamp", "uuid"];

const STATELESS = [
  assumptionFunctions,
  cryptoFunctions,
  csvFunctions,
  encodingFunctions,
  formatFunctions,
  jsonFunctions,
  languageFunctions,
  listFunctions,
  mapFunctions,
  networkFunctions,
  numberFunctions,
  pathFunctions,
  searchFunctions,
  setFunctions,
  stringFunctions,
  timeFunctions,
  yamlFunctions,
];

/** Every built-in function, under its name and under `core::`. A table remembers the patterns and templates that it has parsed. */
export function createFunctions(options: FunctionOptions): ReadonlyMap<string, FunctionDefinition> {
  const { baseDirectory, homeDirectory, files = disk, impure, planTimestamp, extra } = options;
  const table = new Map<string, FunctionDefinition>();
  const reader = new FileReader(files, baseDirectory, homeDirectory);
  const templates = templateFunctions(reader, {
    function: (name) => extra?.(name) ?? table.get(name),
    functionNames: () => table.keys(),
  });
  const plantimestamp = define({
    description: "Gives the time at which the plan was made, in UTC.",
    returnType: stringType,
    nullable: true,
    call: () => (planTimestamp === undefined ? unknownValue(stringType) : stringValue(planTimestamp)),
  });
  const outward = [fileFunctions(reader, options.spelledDirectory ?? baseDirectory), templates, { plantimestamp }];
  for (const group of [...STATELESS, regexFunctions(), ...outward]) {
    for (const [name, given] of Object.entries(group)) {
      const varies = IMPURE_FUNCTIONS.includes(name);
      const definition = {
        pure: !varies && !outward.includes(group),
        ...given,
        ...(varies && impure === "unknown" && { call: () => unknownValue(stringType) }),
      };
      table.set(name, definition).set(`core::${name}`, definition);
    }
  }
  return table;
}

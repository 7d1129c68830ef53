import {
  choice,
  INPUT,
  integer,
  JSON_STREAM,
  LOCKING,
  off,
  on,
  outputFile,
  RECURSIVE,
  SHOW_SENSITIVE,
  STATE,
  TEST_DIRECTORY,
  text,
  unlisted,
  UNUSED_TARGETS,
  VARIABLES,
} from "./flags.js";
import type { Command } from "./command.js";
import { PLAN_FORMAT } from "./workflow.js";

const PLATFORM = text(
  "platform",
  "OS_ARCH",
  "Take the packages for this platform: linux_amd64. May be repeated. Default: this machine's.",
);
const REQUIRED_JSON = on("json", "Print JSON. Required.");

const providers = () => import("../commands/providers.js");
const credentials = () => import("../commands/login.js");

export const TOOLS: readonly Command[] = [
  {
    name: "show",
    summary: "Show the state, a saved plan or the configuration",
    description:
      "Shows the current state, or the saved plan or state file at PATH. The JSON forms hold sensitive values in plain text.",
    operands: "[PATH]",
    flags: [
      on("state", "Show the current state."),
      text("plan", "PATH", "Show this saved plan."),
      on("config", "Show the configuration. Needs -json."),
      text("module", "DIRECTORY", "Show what one module declares, with nothing installed. Needs -json."),
      on("json", "Print one JSON document."),
      outputFile("json-into", "Write that document to a file, and print for a person as usual."),
      ...PLAN_FORMAT,
      ...VARIABLES,
    ],
    load: async () => (await import("../commands/show.js")).show,
    loadRecursive: async () => (await import("../recursive/review.js")).show,
  },
  {
    name: "output",
    summary: "Show the root module's outputs",
    description:
      "Shows the outputs that the state holds. An output that is named is shown even if it is sensitive, and so is every one with -json.",
    operands: "[NAME]",
    flags: [
      on("json", "Print JSON."),
      outputFile("json-into", "Write that JSON to a file, and print for a person as usual."),
      on("raw", "Print one string, number or bool as it is, with no newline."),
      SHOW_SENSITIVE,
      STATE,
      ...VARIABLES,
      ...RECURSIVE,
    ],
    load: async () => (await import("../commands/output.js")).output,
    loadRecursive: async () => (await import("../recursive/each.js")).output,
  },
  {
    name: "console",
    summary: "Evaluate expressions",
    description:
      'Evaluates expressions against the configuration and the state. At a terminal it has history and Tab completion, and "exit" or Ctrl-D ends it. It changes nothing.',
    flags: [STATE, ...VARIABLES, ...LOCKING, ...unlisted(INPUT), ...UNUSED_TARGETS],
    load: async () => (await import("../commands/console.js")).openConsole,
  },
  {
    name: "fmt",
    summary: "Rewrite files in the standard layout",
    description:
      "Formats the .tf, .tofu, .tfvars and test files in the given files and directories, by default the working directory. With - it formats standard input. It exits with 2 on an error.",
    operands: "[PATH...]",
    flags: [
      on("check", "Change nothing, and exit with 3 if a file is not formatted."),
      on("diff", "Show the changes."),
      off("list", "Do not list the files that differ."),
      off("write", "Do not rewrite them."),
      on("recursive", "Go into subdirectories too."),
    ],
    load: async () => (await import("../commands/fmt.js")).fmt,
  },
  {
    name: "get",
    summary: "Install the configuration's modules",
    narrates: true,
    flags: [
      on("update", "Fetch them again, at the newest versions that the constraints allow."),
      TEST_DIRECTORY,
      ...VARIABLES,
      ...JSON_STREAM,
    ],
    load: async () => (await import("../commands/init.js")).get,
  },
  {
    name: "graph",
    summary: "Print a dependency graph for Graphviz",
    description:
      "Prints the references between the configuration's declarations, or the operations of a saved plan, in the DOT language.",
    flags: [
      text("plan", "PATH", "Draw this saved plan's operations."),
      choice(
        "type",
        ["plan", "plan-refresh-only", "plan-destroy", "apply"],
        "Which graph to draw. Default: apply with -plan, otherwise plan.",
      ),
      on("draw-cycles", "Colour the edges of any cycle, instead of failing."),
      ...VARIABLES,
      integer("module-depth"),
      on("verbose"),
      ...RECURSIVE,
    ],
    load: async () => (await import("../commands/graph.js")).graph,
    loadRecursive: async () => (await import("../recursive/review.js")).graph,
  },
  {
    name: "test",
    summary: "Run the configuration's tests",
    description:
      "Runs each .tftest.hcl and .tofutest.hcl file against a state of its own. A run creates real objects unless it only plans or its providers are mocked; they are destroyed when its file ends.",
    narrates: true,
    flags: [
      text("filter", "PATH", "Run only this test file. May be repeated."),
      on("verbose", "Show each run's plan or state."),
      outputFile("junit-xml", "Write a JUnit report to this file."),
      TEST_DIRECTORY,
      ...VARIABLES,
      ...JSON_STREAM,
    ],
    load: async () => (await import("../commands/test.js")).test,
  },
  {
    name: "providers",
    summary: "Show which modules require which providers",
    flags: [TEST_DIRECTORY, ...VARIABLES],
    load: async () => (await providers()).tree,
  },
  {
    name: "providers schema",
    summary: "Print the providers' schemas",
    flags: [REQUIRED_JSON, ...VARIABLES],
    load: async () => (await providers()).schema,
  },
  {
    name: "providers lock",
    summary: "Record providers' hashes in the lock file",
    description:
      "Fetches the providers from their registries, or from a mirror, and records their hashes for each platform in the dependency lock file.",
    operands: "[PROVIDER...]",
    narrates: true,
    flags: [
      PLATFORM,
      text("fs-mirror", "PATH", "Fetch from this directory."),
      text("net-mirror", "URL", "Fetch from this network mirror."),
      text("oci-mirror", "TEMPLATE", "Fetch from OCI repositories: example.com/{namespace}/{type}."),
      ...VARIABLES,
    ],
    load: async () => (await providers()).lock,
  },
  {
    name: "providers mirror",
    summary: "Copy the providers into a mirror directory",
    operands: "DIRECTORY",
    narrates: true,
    flags: [PLATFORM, ...VARIABLES],
    load: async () => (await providers()).mirror,
  },
  { name: "metadata", summary: "Describe the language, for editors", flags: [] },
  {
    name: "metadata functions",
    summary: "Print the built-in functions' signatures",
    flags: [REQUIRED_JSON],
    load: async () => (await import("../commands/metadata.js")).functions,
  },
  {
    name: "login",
    summary: "Get and keep a token for a registry",
    description:
      "Gets an API token for a host through the browser, and keeps it in credentials.tfrc.json, in plain text.",
    operands: "HOSTNAME",
    flags: [...unlisted(INPUT, ...VARIABLES), ...UNUSED_TARGETS],
    load: async () => (await credentials()).login,
  },
  {
    name: "logout",
    summary: "Forget a registry's token",
    description: "Removes the token that login kept. It is not revoked.",
    operands: "HOSTNAME",
    flags: [],
    load: async () => (await credentials()).logout,
  },
  {
    name: "version",
    summary: "Show the versions of Yuba and of the locked providers",
    flags: [on("json", "Print JSON.")],
    load: async () => (await import("../commands/version.js")).version,
  },
];

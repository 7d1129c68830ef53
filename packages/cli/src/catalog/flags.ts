export interface Flag {
  readonly name: string;
  readonly kind: "bool" | "text" | "integer" | "duration";
  /** How help shows its value: `PATH`, or `false` for a switch that is on by default. */
  readonly value?: string;
  /** The only values that a text flag takes, or those that a switch takes beside true and false. */
  readonly choices?: readonly string[];
  /** Absent for a flag that is accepted only because OpenTofu accepts it. */
  readonly help?: string;
  /** What goes into the file that it names. */
  readonly writes?: "result" | "state" | "backup";
}

/** How a command is written. */
export interface Usage {
  /** With its parent's name first: `state list`. */
  readonly name: string;
  /** Its arguments as help shows them, which also says how many it takes. */
  readonly operands?: string;
  readonly flags: readonly Flag[];
}

export const on = (name: string, help?: string): Flag => ({ name, kind: "bool", help });
export const off = (name: string, help?: string): Flag => ({ name, kind: "bool", value: "false", help });
export const text = (name: string, value: string, help?: string): Flag => ({ name, kind: "text", value, help });
export const outputFile = (name: string, help: string, writes: Flag["writes"] = "result"): Flag => ({
  ...text(name, "PATH", help),
  writes,
});
export const integer = (name: string, help?: string): Flag => ({ name, kind: "integer", value: "N", help });
export const choice = (name: string, choices: readonly string[], help?: string): Flag => ({
  name,
  kind: "text",
  value: choices.join("|"),
  choices,
  help,
});
export const unlisted = (...flags: Flag[]): Flag[] => flags.map((flag) => ({ ...flag, help: undefined }));

/** Every command takes these, anywhere on its line. */
export const GLOBAL_FLAGS: readonly Flag[] = [
  on("no-color", "Print no colours."),
  on("compact-warnings", "Show warnings as one line each, unless there are errors too."),
  off("consolidate-warnings", "Show every warning, not one of each kind."),
  on("consolidate-errors", "Show one error of each kind."),
  on("concise", "Leave out progress lines."),
  text(
    "deprecation",
    "module:all|local|none",
    "Whose deprecated variables, outputs and attributes to warn of: every module's, local modules', or none. JSON has them all.",
  ),
];

export const VARIABLES: readonly Flag[] = [
  text("var", "NAME=VALUE", "Set a root variable. May be repeated."),
  text("var-file", "PATH", "Set root variables from a file. May be repeated."),
];

export const LOCKING: readonly Flag[] = [
  off("lock", "Do not lock the state. Two runs can then overwrite each other's work."),
  {
    name: "lock-timeout",
    kind: "duration",
    value: "DURATION",
    help: "Wait this long for another run's lock: 30s, 5m.",
  },
];

export const RECURSIVE: readonly Flag[] = [
  on("recursive", "Work on every root module at or below this directory, as one."),
  text("root", "DIR", "As -recursive, for only these roots. Takes patterns: envs/*. May be repeated."),
];

export const INPUT = off("input", "Ask no questions: fail instead.");
export const STATE = text("state", "PATH", "Use this state file. For the local backend only.");
export const STATE_OUT = outputFile(
  "state-out",
  "Write the new state to this file. For the local backend only.",
  "state",
);
export const BACKUP = outputFile(
  "backup",
  "Keep the previous state in this file, or with - nowhere. For the local backend only.",
  "backup",
);
export const SHOW_SENSITIVE = on("show-sensitive", "Show sensitive values.");
export const TEST_DIRECTORY = text(
  "test-directory",
  "PATH",
  "Where test files are, beside the working directory. Default: tests.",
);
export const PARALLELISM: readonly Flag[] = [
  integer("parallelism", "Work on at most N objects at once. Default: 10."),
  text("provider-parallelism", "NAME=N", "Work on at most N objects of one provider at once. May be repeated."),
];
export const JSON_STREAM: readonly Flag[] = [
  on("json", "Print a stream of JSON messages, one a line. Implies -input=false."),
  outputFile("json-into", "Write that stream to a file, and print for a person as usual."),
];

/** These concern only OpenTofu's remote-execution backends, or do nothing there either. */
export const IGNORE_REMOTE_VERSION = on("ignore-remote-version");
export const UNUSED_TARGETS: readonly Flag[] = [text("target", "ADDRESS"), text("exclude", "ADDRESS")];

import {
  BACKUP,
  IGNORE_REMOTE_VERSION,
  INPUT,
  LOCKING,
  on,
  outputFile,
  PARALLELISM,
  SHOW_SENSITIVE,
  STATE,
  STATE_OUT,
  text,
  unlisted,
  UNUSED_TARGETS,
  VARIABLES,
  type Flag,
} from "./flags.js";
import type { Command } from "./command.js";

const EDITING: readonly Flag[] = [...LOCKING, ...VARIABLES, IGNORE_REMOTE_VERSION];
const DRY_RUN = on("dry-run", "Only say what would be done.");
const TAINTING: readonly Flag[] = [
  on("allow-missing", "Succeed even if there is no such instance."),
  ...EDITING,
  STATE,
  STATE_OUT,
  BACKUP,
];

const reading = () => import("../commands/state-read.js");
const editing = () => import("../commands/state-edit.js");
const workspaces = () => import("../commands/workspace.js");

export const STATE_COMMANDS: readonly Command[] = [
  {
    name: "state",
    summary: "Look at the state, or edit it",
    description: "The commands that edit a local state first keep a time-stamped copy of it.",
    flags: [],
  },
  {
    name: "state list",
    aliases: ["state ls"],
    summary: "List the instances in the state",
    operands: "[ADDRESS...]",
    flags: [text("id", "ID", "List only the objects with this id."), STATE, ...VARIABLES],
    load: async () => (await reading()).list,
  },
  {
    name: "state show",
    summary: "Show one instance",
    operands: "ADDRESS",
    flags: [SHOW_SENSITIVE, STATE, ...VARIABLES],
    load: async () => (await import("../commands/show.js")).showInstance,
  },
  {
    name: "state pull",
    summary: "Print the state, decrypted",
    flags: VARIABLES,
    load: async () => (await reading()).pull,
  },
  {
    name: "state push",
    summary: "Replace the state with a file's",
    description:
      "Replaces the state with the one in a file, or with - on standard input. One that is older, or of another lineage, is refused.",
    operands: "PATH",
    flags: [
      on("force", "Replace the state whatever its lineage and serial."),
      text("lineage", "ID", "Open a sealed errored.tfstate with this lineage, not the stored state's."),
      ...EDITING,
    ],
    load: async () => (await editing()).push,
  },
  {
    name: "state mv",
    aliases: ["state move"],
    summary: "Give an instance, a resource or a module another address",
    operands: "SOURCE DESTINATION",
    flags: [
      DRY_RUN,
      ...EDITING,
      STATE,
      outputFile("state-out", "Move it into this other state file.", "state"),
      BACKUP,
      outputFile("backup-out", "Keep the previous contents of -state-out in this file.", "backup"),
    ],
    load: async () => (await editing()).move,
  },
  {
    name: "state rm",
    aliases: ["state remove"],
    summary: "Forget objects without destroying them",
    operands: "ADDRESS...",
    flags: [DRY_RUN, ...EDITING, STATE, BACKUP],
    load: async () => (await editing()).remove,
  },
  {
    name: "state replace-provider",
    summary: "Hand one provider's objects to another",
    operands: "FROM TO",
    flags: [on("auto-approve", "Do not ask for approval."), ...EDITING, STATE, BACKUP],
    load: async () => (await editing()).changeProvider,
  },
  {
    name: "state settle",
    summary: "List the creates in doubt, or record that you have looked",
    description:
      "Lists the objects that may exist though the state lacks them, because a create got no answer. With addresses or -all, it records that you have looked for them, so that an unattended apply may create them again.",
    operands: "[ADDRESS...]",
    flags: [on("all", "Settle everything that is in doubt."), ...EDITING, STATE],
    load: async () => (await import("../commands/state-settle.js")).settle,
  },
  {
    name: "import",
    summary: "Add an existing object to the state",
    description:
      "Adds an existing object to the state at once, as an instance that the configuration declares. An import block does the same with a plan to review.",
    operands: "ADDRESS ID",
    narrates: true,
    flags: [
      text("config", "PATH", "Read the configuration from this directory."),
      ...PARALLELISM,
      INPUT,
      ...EDITING,
      STATE,
      STATE_OUT,
      BACKUP,
      ...UNUSED_TARGETS,
    ],
    load: async () => (await import("../commands/import.js")).importObject,
  },
  {
    name: "taint",
    summary: "Mark an instance to be replaced by the next apply",
    operands: "ADDRESS",
    flags: TAINTING,
    load: async () => (await editing()).taint,
  },
  {
    name: "untaint",
    summary: "Take that mark off an instance",
    operands: "ADDRESS",
    flags: TAINTING,
    load: async () => (await editing()).untaint,
  },
  {
    name: "force-unlock",
    summary: "Release a lock that a run left behind",
    description:
      "Releases the lock on the current workspace's state. Make sure first that the run which took it has ended. A local state's lock ends with its process.",
    operands: "LOCK_ID",
    flags: [on("force", "Do not ask for approval."), ...VARIABLES],
    load: async () => (await editing()).forceUnlock,
  },
  { name: "workspace", aliases: ["env"], summary: "Keep several states for one configuration", flags: [] },
  {
    name: "workspace list",
    summary: "List the workspaces",
    flags: VARIABLES,
    load: async () => (await workspaces()).list,
  },
  {
    name: "workspace show",
    summary: "Print the current workspace's name",
    flags: [...unlisted(...VARIABLES, INPUT), ...UNUSED_TARGETS],
    load: async () => (await workspaces()).show,
  },
  {
    name: "workspace new",
    summary: "Create a workspace and select it",
    operands: "NAME",
    flags: [text("state", "PATH", "Start it with a copy of this state file."), ...LOCKING, ...VARIABLES],
    load: async () => (await workspaces()).create,
  },
  {
    name: "workspace select",
    summary: "Select a workspace",
    operands: "NAME",
    flags: [on("or-create", "Create it if there is none."), ...VARIABLES],
    load: async () => (await workspaces()).select,
  },
  {
    name: "workspace delete",
    summary: "Delete a workspace",
    operands: "NAME",
    flags: [on("force", "Delete it even if it holds objects, which are then forgotten."), ...LOCKING, ...VARIABLES],
    load: async () => (await workspaces()).remove,
  },
];

import type { SourceRange } from "@yuba/diagnostics";
import { bodyContent, justAttributes, type Attribute, type Block, type Body } from "@yuba/hcl";
import { readCall, type CallBlock } from "./blocks/call.js";
import { checkEncryption } from "./blocks/encryption.js";
import { readImport, type ImportBlock } from "./blocks/import.js";
import { readOutput, type OutputBlock } from "./blocks/output.js";
import { readProvider, type DeclaredProvider } from "./blocks/provider.js";
import { readProviderCall, type ProviderCallBlock } from "./blocks/provider-call.js";
import { bodyBlock } from "./blocks/provisioner.js";
import { checkName, schema, warnNotOverridden, type Reading } from "./blocks/reading.js";
import { readMoved, readRemoved } from "./blocks/refactoring.js";
import { readRequiredProviders } from "./blocks/required-providers.js";
import { readCheck, readResource, type CheckBlock, type ResourceBlock } from "./blocks/resource.js";
import { checkProviderMeta, readLanguage, readTerraform, type VersionRequirement } from "./blocks/settings.js";
import { readVariable, type VariableBlock } from "./blocks/variable.js";
import type { BodyBlock, Moved, Removed, RequiredProvider } from "./model.js";

export interface BackendBlock extends BodyBlock {
  readonly type: string;
  /** It is written as a `cloud` block. */
  readonly cloud: boolean;
}

/** One file's blocks, each checked by itself. */
export class FileBlocks {
  readonly variables: VariableBlock[] = [];
  readonly locals: Attribute[] = [];
  readonly outputs: OutputBlock[] = [];
  readonly resources: ResourceBlock[] = [];
  readonly providerCalls: ProviderCallBlock[] = [];
  readonly calls: CallBlock[] = [];
  readonly providers: DeclaredProvider[] = [];
  readonly checks: CheckBlock[] = [];
  readonly moved: Moved[] = [];
  readonly removed: Removed[] = [];
  readonly imports: ImportBlock[] = [];
  readonly requirements: { readonly providers: readonly RequiredProvider[]; readonly range: SourceRange }[] = [];
  readonly providerMeta: (BodyBlock & { readonly name: string })[] = [];
  readonly backends: BackendBlock[] = [];
  readonly encryptions: BodyBlock[] = [];
  readonly requiredVersions: VersionRequirement[] = [];
  readonly compatibleVersions: VersionRequirement[] = [];
}

const FILE = schema({
  blocks: {
    terraform: [],
    language: [],
    required_providers: [],
    provider: ["name"],
    variable: ["name"],
    locals: [],
    output: ["name"],
    module: ["name"],
    resource: ["type", "name"],
    data: ["type", "name"],
    ephemeral: ["type", "name"],
    action: ["type", "name"],
    check: ["name"],
    moved: [],
    removed: [],
    import: [],
  },
});
const QUERY_FILE = schema({ blocks: { list: ["type", "name"], provider: ["name"], variable: ["name"], locals: [] } });
const NOT_IN_OVERRIDES = ["language", "action", "check", "moved", "removed", "import"];

export function readFile(body: Body, reading: Reading, isQuery = false): FileBlocks {
  const { report, override } = reading;
  const file = new FileBlocks();
  for (const block of report.take(bodyContent(body, isQuery ? QUERY_FILE : FILE)).blocks) {
    const { type, headerRange } = block;
    if (override && NOT_IN_OVERRIDES.includes(type)) {
      report.error(
        "Not allowed in an override file",
        `A "${type}" block can appear only in a normal file.`,
        headerRange,
      );
      if (type !== "check") readBlock(block, new FileBlocks(), reading);
    } else readBlock(block, file, reading);
  }
  return file;
}

function keep<T>(list: T[], item: T | undefined): void {
  if (item) list.push(item);
}

function readBlock(block: Block, file: FileBlocks, reading: Reading): void {
  const { report } = reading;
  switch (block.type) {
    case "terraform":
      return readSettings(block, file, reading);
    case "language":
      return keep(file.compatibleVersions, readLanguage(block, report));
    case "required_providers":
      return report.error("Misplaced required_providers block", 'Put it inside a "terraform" block.', block.typeRange);
    case "provider":
      return keep(file.providers, readProvider(block, reading));
    case "variable":
      return keep(file.variables, readVariable(block, reading));
    case "locals":
      return report.take(justAttributes(block.body)).forEach((local) => {
        checkName(local.name, local.nameRange, "local value name", report);
        file.locals.push(local);
      });
    case "output":
      return keep(file.outputs, readOutput(block, reading));
    case "module":
      return keep(file.calls, readCall(block, reading));
    case "resource":
      return keep(file.resources, readResource(block, "managed", reading));
    case "data":
    case "ephemeral":
      return keep(file.resources, readResource(block, block.type, reading));
    case "action":
    case "list":
      return keep(file.providerCalls, readProviderCall(block, block.type, reading));
    case "check":
      return keep(file.checks, readCheck(block, reading));
    case "moved":
      return keep(file.moved, readMoved(block, report));
    case "removed":
      return keep(file.removed, readRemoved(block, report));
    case "import":
      return keep(file.imports, readImport(block, report));
  }
}

function readSettings(terraform: Block, file: FileBlocks, { report, override }: Reading): void {
  const { content, version } = readTerraform(terraform, report);
  keep(file.requiredVersions, version);
  for (const block of content.blocks) {
    const { type, labels, headerRange: range } = block;
    if (type === "required_providers")
      file.requirements.push({ providers: readRequiredProviders(block, report), range });
    else if (type === "provider_meta") {
      if (checkProviderMeta(block, report)) file.providerMeta.push({ name: labels[0]!, ...bodyBlock(block) });
      if (override) warnNotOverridden(type, range, report);
    } else if (type === "encryption") {
      checkEncryption(block, report);
      file.encryptions.push(bodyBlock(block));
    } else file.backends.push({ type: labels[0] ?? type, cloud: type === "cloud", ...bodyBlock(block) });
  }
}

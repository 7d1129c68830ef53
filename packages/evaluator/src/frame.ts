import { formatResourceName, type ResourceMode } from "@yuba/addresses";
import { hasErrors, warning, warningOf, type Diagnostic, type Result, type SourceRange } from "@yuba/diagnostics";
import { evaluate, type Body, type Expression, type FunctionDefinition, type Namespace, type Scope } from "@yuba/hcl";
import { decodeBody, locateDiagnostics, type BlockSchema } from "@yuba/providers";
import {
  boolValue,
  deepMarks,
  formatPath,
  mark,
  markedPaths,
  removeMarks,
  stringValue,
  unknownValue,
  type Mark,
  type Path,
  type Value,
} from "@yuba/values";
import type { Dependency } from "./dependency.js";
import type { ModuleInstance } from "./module-instance.js";
import { moduleValue, names, resourceValue, variableValue, type FrameOptions } from "./namespaces.js";
import { withProviderFunctions, type ProviderFunction } from "./provider-functions.js";

const isDeprecation = (found: Mark): boolean => typeof found !== "string";

/**
 * A place where expressions are evaluated. It only reads what has already been computed, so whatever the
 * expressions use must have been gathered into it first.
 */
export class Frame implements Scope {
  readonly module: ModuleInstance;
  readonly options: FrameOptions;
  providerFunctions: Map<string, ProviderFunction> | undefined;
  /** All that the expressions wait for. Without it they read files anew at each call, as those with `self` must. */
  after: Dependency | undefined;

  constructor(module: ModuleInstance, options: FrameOptions = {}) {
    this.module = module;
    this.options = options;
  }

  withSelf(self: Value | undefined): Frame {
    const frame = new Frame(this.module, { ...this.options, self });
    frame.providerFunctions = this.providerFunctions;
    return frame;
  }

  variable(root: string): Value | Namespace {
    const { module, options } = this;
    const { blueprint, run } = module;
    const supplied = options.supplied?.get(root);
    if (supplied) return supplied;
    switch (root) {
      case "var":
        return names((name) => variableValue(module, blueprint.inputs.get(name), options.validated));
      case "local":
        return names((name) => module.values.get(blueprint.locals.get(name)!)?.result?.value);
      case "module":
        return names((name) => moduleValue(module, blueprint.children.get(name)));
      case "count":
        return names(() => options.repeat?.key);
      case "each":
        return names((name) => (name === "key" ? options.repeat?.key : options.repeat?.value));
      case "self":
        return options.self ?? unknownValue();
      case "path":
        return names((name) => stringValue(this.#path(name)));
      case "terraform":
      case "tofu":
        return names((name) =>
          name === "workspace"
            ? stringValue(run.options.settings.workspace)
            : mark(boolValue(run.options.phase === "apply"), "ephemeral"),
        );
      case "data":
      case "ephemeral":
        return names((type) => this.#resourcesOf(root, type));
      case "resource":
        return names((type) => this.#resourcesOf("managed", type));
      default:
        return this.#resourcesOf("managed", root);
    }
  }

  function(name: string): FunctionDefinition | undefined {
    const { options, files } = this.module.run;
    const definition = options.settings.functions.get(name);
    return definition && this.after ? files.formOf(definition, this.after) : definition;
  }

  functionNames(): Iterable<string> {
    return this.module.run.options.settings.functions.keys();
  }

  /** An expression's value, with what went wrong left for the caller to report. */
  async attempt(expression: Expression): Promise<Result<Value>> {
    const work = (scope: Scope): Result<Value> => evaluate(expression, scope);
    const result = this.providerFunctions
      ? await withProviderFunctions(this, this.providerFunctions, this.module.run, work)
      : work(this);
    return this.#withoutDeprecations(result, () => expression.range);
  }

  /** Reports what goes wrong, and then gives nothing. */
  async evaluate(expression: Expression): Promise<Value | undefined> {
    return this.#accept(await this.attempt(expression));
  }

  async decode(body: Body, block: BlockSchema): Promise<Value | undefined> {
    const work = (scope: Scope): Result<Value> => decodeBody(body, block, scope);
    const result = this.providerFunctions
      ? await withProviderFunctions(this, this.providerFunctions, this.module.run, work)
      : work(this);
    // OpenTofu puts this warning on the block, unless it is about the last argument in the alphabet.
    const isLast = ([step]: Path): boolean =>
      step?.kind === "attribute" &&
      [...block.attributes.keys(), ...block.blocks.keys()].every((name) => name <= step.name);
    const place = (path: Path): SourceRange | undefined =>
      locateDiagnostics([{ ...warning("", ""), path: isLast(path) ? path : [] }], body)[0]?.subject;
    return this.#accept(this.#withoutDeprecations(result, place));
  }

  #accept({ value, diagnostics }: Result<Value>): Value | undefined {
    return this.module.run.report(diagnostics) ? value : undefined;
  }

  /** A deprecated output draws a warning where it is first used, and is an ordinary value from there on. */
  #withoutDeprecations(result: Result<Value>, place: (path: Path) => SourceRange | undefined): Result<Value> {
    const { value, diagnostics } = result;
    if (!value.containsMarks || hasErrors(diagnostics)) return result;
    if (!deepMarks(value).some(isDeprecation)) return result;
    const warnings = markedPaths(value).flatMap(({ path, marks }) =>
      marks.flatMap((found): Diagnostic[] => {
        if (typeof found === "string" || this.module.blueprint.ignoresDeprecations) return [];
        const what = path.length > 0 ? `The value of ${formatPath(path).replace(/^\./, "")}` : "This value";
        const detail = `${what} comes from ${found.by}, which its module's author has deprecated:\n\n${found.message}`;
        const code = this.module.run.remoteDeprecations.has(found) ? "deprecated-remote" : "deprecated";
        return [warningOf(code, "Deprecated value", detail, place(path))];
      }),
    );
    return { value: removeMarks(value, isDeprecation), diagnostics: [...diagnostics, ...warnings] };
  }

  #resourcesOf(mode: ResourceMode, type: string): Namespace {
    return names((name) =>
      resourceValue(
        this.module,
        this.options,
        this.module.blueprint.resources.get(formatResourceName({ mode, type, name })),
      ),
    );
  }

  #path(name: string): string {
    const { settings, blueprint } = this.module.run.options;
    if (name === "cwd") return settings.cwd;
    if (name === "root") return blueprint.root.configuration.module.directory;
    return this.module.blueprint.configuration.module.directory;
  }
}

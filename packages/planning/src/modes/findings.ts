import { formatAddress, formatResource } from "@yuba/addresses";
import { hasErrors, type Diagnostic, type Result } from "@yuba/diagnostics";
import type { NamedValue, ResourceDeclaration } from "@yuba/evaluator";
import type { Action, DeferredChange, ResourceChange } from "@yuba/plans";
import type { Finding } from "../decide/finding.js";
import type { Decision } from "../decision.js";
import type { Prior } from "../prior/objects.js";

/** Collects what the steps of one walk return, indexed for the questions that later steps ask. Only the walk has it. */
export class Findings {
  readonly priors: Prior[] = [];
  readonly decisions: Decision[] = [];
  readonly deferred: DeferredChange[] = [];
  readonly named: NamedValue[] = [];
  readonly diagnostics: Diagnostic[] = [];
  /** In the order in which ephemeral resources were opened. */
  readonly closers: (() => Promise<unknown>)[] = [];
  /** An object that could not be planned. There must be an error to say why. */
  failed: string | undefined;
  /** The data sources that gave a provisional result. */
  readonly provisional = new Set<ResourceDeclaration>();
  readonly disturbances = new Map<string, Map<string, Omit<ResourceChange, "action">>>();
  readonly #byBlock = new Map<string, Decision[]>();
  readonly #deferredBlocks = new Set<string>();

  constructor(earlier: readonly ResourceChange[] = []) {
    for (const change of earlier) this.#noteDisturbance(change.action, change);
  }

  add({ prior, decision, deferred, diagnostics = [], failed, close, provisional }: Finding): void {
    if (prior) this.priors.push(prior);
    if (close) this.closers.push(close);
    this.failed ??= failed;
    this.report(diagnostics);
    if (deferred) {
      this.deferred.push(deferred);
      this.#deferredBlocks.add(blockKey(deferred));
    }
    if (!decision) return;
    const { declaration, action, details } = decision;
    this.decisions.push(decision);
    if (provisional) this.provisional.add(decision.block!);
    (this.#byBlock.get(declaration) ?? this.#byBlock.set(declaration, []).get(declaration)!).push(decision);
    if (details) this.#noteDisturbance(action, details);
  }

  /** Answers whether all is well. */
  readonly report = (diagnostics: readonly Diagnostic[]): boolean => {
    for (const diagnostic of diagnostics) this.diagnostics.push(diagnostic);
    return !hasErrors(diagnostics);
  };

  take<T>({ value, diagnostics }: Result<T>): T {
    this.report(diagnostics);
    return value;
  }

  inBlock(declaration: string): readonly Decision[] {
    return this.#byBlock.get(declaration) ?? [];
  }

  /** Whether anything of that type and name is deferred, in whichever module. */
  defersAny(resource: Pick<DeferredChange, "mode" | "type" | "name">): boolean {
    return this.#deferredBlocks.has(blockKey(resource));
  }

  #noteDisturbance(action: Action, change: Omit<ResourceChange, "action">): void {
    if (action !== "update" && !action.includes("-then-")) return;
    const resource = formatResource(change.address);
    this.disturbances.set(
      resource,
      (this.disturbances.get(resource) ?? new Map()).set(formatAddress(change.address), change),
    );
  }
}

const blockKey = ({ mode, type, name }: Pick<DeferredChange, "mode" | "type" | "name">): string =>
  `${mode} ${type} ${name}`;

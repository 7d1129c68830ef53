import type { ProviderSource } from "@yuba/addresses";
import type { Configuration } from "@yuba/config";
import { paced } from "@yuba/dag";
import type { Diagnostic } from "@yuba/diagnostics";
import type { Blueprint } from "@yuba/evaluator";
import type { Cause } from "@yuba/planning";
import {
  encodePlanInSteps,
  hasChanges,
  isApplyable,
  planJsonInSteps,
  summarizePlan,
  withHiddenMarked,
  type Plan,
  type SavedPlan,
} from "@yuba/plans";
import type { ProviderSchema } from "@yuba/providers";
import type { Cipher } from "@yuba/state";
import { graphOf, outline, type ReferenceGraph } from "../configuration/graph.js";
import { invalidCall } from "../request/check.js";
import { reviewOf, type Review } from "./review.js";
import { tracerOf } from "./why.js";

/** A plan, with all that is needed to review it, keep it and apply it. Logging one shows only its summary. */
export interface Proposal {
  /** Everything that was decided, with exact values. */
  readonly plan: Plan;
  readonly summary: ReturnType<typeof summarizePlan>;
  /** It would change, move or import an object, or change an output. */
  readonly hasChanges: boolean;
  /** It has changes, or is a refresh-only plan that found something to record. */
  readonly applyable: boolean;
  /** The warnings that planning gave. From a plan file they have no details. */
  readonly diagnostics: readonly Diagnostic[];
  /** The configuration that it was made from. */
  configuration(): Promise<Configuration>;
  /** What it would do, as plain data with no secret in it. */
  review(): Promise<Review>;
  /** The text of `show -json`. It holds sensitive values, as OpenTofu's does. */
  json(): Promise<string>;
  /**
   * Traces the changes at an address to their root causes, one chain for each. The address may be a module's, a
   * resource's, an instance's, a pattern or `output.NAME`. It rejects with a `DiagnosticError` if the plan has nothing there.
   */
  why(address: string): Promise<readonly Cause[]>;
  /** What refers to what in that configuration. */
  graph(): Promise<ReferenceGraph>;
  /** The schemas of its providers, by source address. */
  schemas(): Promise<ReadonlyMap<ProviderSource, ProviderSchema>>;
  /** The bytes of a plan file, encrypted if the configuration says so. `Engine.loadPlan` reads them. */
  save(): Promise<Uint8Array>;
}

export interface ProposalSource {
  readonly saved: SavedPlan;
  readonly cipher: Cipher | undefined;
  readonly diagnostics: readonly Diagnostic[];
  configuration(): Promise<Configuration>;
  providerSchemas(): Promise<ReadonlyMap<ProviderSource, ProviderSchema>>;
}

const sources = new WeakMap<Proposal, ProposalSource>();

export function propose(source: ProposalSource): Proposal {
  const { saved, cipher, diagnostics, configuration } = source;
  const plan = withHiddenMarked(saved.plan);
  let tracing: Promise<(address: string) => Cause[]> | undefined;
  let analysing: Promise<Blueprint> | undefined;
  const analyse = async (): Promise<Blueprint> => outline(await configuration(), await source.providerSchemas()).value;
  const blueprint = (): Promise<Blueprint> => (analysing ??= analyse());
  const proposal: Proposal = {
    plan,
    summary: summarizePlan(plan),
    hasChanges: hasChanges(plan),
    applyable: isApplyable(plan),
    diagnostics,
    configuration,
    review: () => reviewOf(plan),
    json: async () =>
      paced(
        planJsonInSteps(plan, {
          configuration: await configuration(),
          providerSchemas: await source.providerSchemas(),
        }),
      ),
    why: async (address) => (await (tracing ??= blueprint().then((found) => tracerOf(plan, found))))(address),
    graph: async () => graphOf(await blueprint()),
    schemas: source.providerSchemas,
    async save() {
      const bytes = await paced(encodePlanInSteps({ ...saved, warnings: diagnostics }));
      return cipher ? cipher.encrypt(bytes) : bytes;
    },
  };
  // Behind a getter, the plan's values stay out of whatever logs or serialises a proposal.
  Object.defineProperty(proposal, "plan", { get: () => plan, enumerable: false });
  sources.set(proposal, source);
  return proposal;
}

/** What an event tells of a plan. */
export interface PlanNews extends Pick<Proposal, "summary" | "hasChanges"> {
  /** Not enumerable, so it is no part of the event's data. */
  readonly proposal: Proposal;
}

/** The proposal is there for a listener, and is left behind by whatever copies the event. */
export function aboutPlan<Event extends object>(event: Event, proposal: Proposal): Event & PlanNews {
  const { summary, hasChanges } = proposal;
  return Object.defineProperty({ ...event, summary, hasChanges, proposal }, "proposal", { enumerable: false });
}

export function sourceOf(proposal: Proposal): ProposalSource {
  const source = sources.get(proposal);
  if (!source) throw invalidCall("A proposal must come from Engine.plan or Engine.loadPlan.");
  return source;
}

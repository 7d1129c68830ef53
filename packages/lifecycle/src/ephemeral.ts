import { hasErrors } from "@yuba/diagnostics";
import { markSensitive, type Answer, type ProviderDiagnostic, type Renewal } from "@yuba/providers";
import { mark, unmarkDeep, type Value } from "@yuba/values";
import type { Conversation, Outcome } from "./conversation.js";
import { Activity, type ProgressListener, type Task } from "./progress.js";
import { checkedResult } from "./read.js";

/** An open ephemeral resource. It renews itself as its provider asks, until it is closed. */
export interface Lease {
  /** Marked as ephemeral, and as sensitive where the schema or the configuration is. */
  readonly value: Value;
  /** Gives what went wrong in renewing and in closing. Closing again does nothing. */
  close(): Promise<readonly ProviderDiagnostic[]>;
}

type Observer = <T extends Answer>(action: "open" | "renew" | "close", work: () => Promise<T>) => Promise<T>;

const LONGEST_TIMER = 2 ** 31 - 1;

/** Opens an ephemeral resource. With `progress`, the opening, each renewal and the closing are announced. */
export function openEphemeral(
  conversation: Conversation,
  config: Value,
  progress?: Pick<Task, "phase" | "address"> & { readonly listener: ProgressListener | undefined },
): Promise<Outcome<Lease>> {
  const observe: Observer = (action, work) =>
    progress
      ? Activity.around(progress.listener, { action, phase: progress.phase, address: progress.address }, work)
      : work();
  return observe("open", () => open(conversation, config, observe));
}

async function open(conversation: Conversation, config: Value, observe: Observer): Promise<Outcome<Lease>> {
  const { provider, type } = conversation;
  const request = { type, config: unmarkDeep(config) };
  const validated = await provider.validateResource({ mode: "ephemeral", ...request });
  if (hasErrors(validated.diagnostics)) return validated;
  const answer = await provider.open(request);
  const { value, deferred, ...result } = checkedResult(conversation, answer, config);
  const diagnostics = [...validated.diagnostics, ...result.diagnostics];
  if (hasErrors(answer.diagnostics) || deferred) return { diagnostics, deferred };
  const close = keepOpen(conversation, answer, observe);
  // The provider opened something even though its result is no use.
  if (!value) return { diagnostics: [...diagnostics, ...(await close())] };
  return { value: { value: mark(markSensitive(value, conversation.schema.block), "ephemeral"), close }, diagnostics };
}

function keepOpen({ provider, type }: Conversation, opened: Renewal, observe: Observer): Lease["close"] {
  const problems: ProviderDiagnostic[] = [];
  let privateData = opened.private;
  let timer: NodeJS.Timeout | undefined;
  let renewing: Promise<void> | undefined;
  let closed = false;

  const schedule = (renewAt: Date | undefined): void => {
    if (!renewAt || closed) return;
    timer = setTimeout(
      () => void (renewing = renew()),
      Math.min(Math.max(renewAt.getTime() - Date.now(), 0), LONGEST_TIMER),
    );
  };
  const renew = async (): Promise<void> => {
    const answer = await observe("renew", () => provider.renew({ type, private: privateData }));
    problems.push(...answer.diagnostics);
    if (hasErrors(answer.diagnostics)) return;
    privateData = answer.private ?? privateData;
    schedule(answer.renewAt);
  };
  schedule(opened.renewAt);

  return async () => {
    if (closed) return [];
    closed = true;
    clearTimeout(timer);
    const release = async (): Promise<Answer> => {
      await renewing;
      return { diagnostics: [...problems, ...(await provider.release({ type, private: privateData })).diagnostics] };
    };
    return (await observe("close", release)).diagnostics;
  };
}

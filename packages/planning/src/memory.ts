import type { LiveObject, Outcome } from "@yuba/lifecycle";
import type { Provider } from "@yuba/providers";
import type { StoredObject } from "@yuba/state";
import { identical, type Value } from "@yuba/values";

type Question = readonly (Value | boolean | undefined)[];

/** What providers have said so far, so that a plan which walks the configuration again asks nothing twice. */
export class Memory {
  /** The stored objects that are known to be under the present schema. */
  readonly upgraded = new WeakMap<StoredObject, LiveObject>();
  /** The provider instances that are open, by address. */
  readonly configured = new Map<string, { readonly config: Value; readonly provider: Provider }>();
  readonly #answers: Map<unknown, { readonly question: Question; readonly outcome: Outcome<unknown> }> | undefined;

  /** Answers take room, so they are kept only if the same objects may be planned again. */
  constructor(keepsAnswers: boolean) {
    this.#answers = keepsAnswers ? new Map() : undefined;
  }

  /** The last answer about a subject, if the question was the very same. */
  async recall<T extends Outcome<unknown>>(subject: unknown, question: Question, ask: () => Promise<T>): Promise<T> {
    const earlier = this.#answers?.get(subject);
    const same = earlier?.question.every((old, at) => {
      const now = question[at];
      return typeof old === "object" && typeof now === "object" ? identical(old, now) : old === now;
    });
    if (same) return earlier!.outcome as T;
    const outcome = await ask();
    this.#answers?.set(subject, { question, outcome });
    return outcome;
  }
}

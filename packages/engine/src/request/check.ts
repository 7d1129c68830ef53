// Checks what a program passes. An option that went unheard could destroy everything, so none is passed over.
import { DiagnosticError, didYouMean, errorOf } from "@yuba/diagnostics";
import * as v from "valibot";

/** A schema for each of a type's members, so that a new option does not compile until it is checked. */
export type Members<T> = { readonly [Name in keyof T]-?: v.GenericSchema };

export const invalidCall = (detail: string): DiagnosticError =>
  new DiagnosticError(errorOf("invalid-call", "Invalid call", detail));

export const flag = v.boolean();
export const text = v.string();
export const name = v.pipe(text, v.nonEmpty("must not be empty"));
export const texts = v.array(text);
export const limit = v.pipe(v.number(), v.integer("must be a whole number"), v.minValue(1, "must be 1 or more"));
export const binary = v.custom(ArrayBuffer.isView, "must be a Uint8Array");

/** An object that has these members, whatever its class. */
export const having = (what: string, ...members: string[]): v.GenericSchema =>
  v.custom((given) => members.every((member) => member in Object(given)), `must be ${what}`);

export const signal = having("an AbortSignal", "aborted", "addEventListener");
export const state = having("a State", "instances", "outputs");
export const locking = { lock: flag, lockTimeoutMs: v.pipe(v.number(), v.minValue(0, "must not be negative")), signal };

/** A Map or an array would be read as an object with nothing in it. */
const plainObject = v.custom<Record<string, unknown>>(
  (given) => Object.prototype.toString.call(given) === "[object Object]",
  "must be a plain object",
);

/** It is passed on as it is, since a copy would lose such keys as "constructor". */
export const record = (values: v.GenericSchema, what: string): v.GenericSchema =>
  v.pipe(
    plainObject,
    v.check((given) => Object.values(given).every((value) => v.is(values, value)), `must hold only ${what}`),
  );

/** A function whose failures are reported as the caller's. */
export const callback = (what: string): v.GenericSchema =>
  v.pipe(
    v.function(),
    v.transform((call) => async (...given: unknown[]) => {
      try {
        return await call(...given);
      } catch (thrown) {
        if (thrown instanceof DiagnosticError) throw thrown;
        throw invalidCall(`The ${what} function failed: ${(thrown as Error | undefined)?.message ?? String(thrown)}`);
      }
    }),
  );

/** A callback that answers a question. Anything but true or false is a mistake, and never a yes. */
export const question = (what: string): v.GenericSchema =>
  v.pipe(
    callback(what),
    v.transform((ask) => async (subject: unknown) => {
      const answer = await (ask as (subject: unknown) => Promise<unknown>)(subject);
      if (typeof answer === "boolean") return answer;
      throw invalidCall(`The ${what} function must give true or false, and what it gave is of type ${typeof answer}.`);
    }),
  );

/** An object of these options and no others. All may be left out but those that are `required`. */
export function options<T>(members: Members<T>, ...required: (keyof T)[]): v.GenericSchema {
  const entries = Object.entries<v.GenericSchema>(members).map(
    ([key, schema]) => [key, required.includes(key as keyof T) ? schema : v.optional(schema)] as const,
  );
  const names = Object.keys(members);
  return v.pipe(
    plainObject,
    v.strictObject(Object.fromEntries(entries), ({ expected, input }) =>
      expected === "never"
        ? `is not an option.${didYouMean(String(input), names)} The options are: ${names.join(", ")}`
        : "is required",
    ),
  );
}

/** Gives an argument back, with its callbacks guarded. The error never quotes it, since it may be a secret. */
export function checked<T>(what: string, schema: v.GenericSchema, given: T): T {
  const { issues, output } = v.safeParse(schema, given, { message: ({ expected }) => `must be ${expected}` });
  if (!issues) return output as T;
  const problems = issues.map((issue) => `${[what, v.getDotPath(issue)].filter(Boolean).join(".")} ${issue.message}.`);
  throw invalidCall(problems.join("\n"));
}

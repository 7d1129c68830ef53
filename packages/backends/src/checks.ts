import { error, warning } from "@yuba/diagnostics";
import type { AttributeSchema, ProviderDiagnostic } from "@yuba/providers";
import { isMapping, type Value } from "@yuba/values";

/** Collects what is wrong with a configuration that may hold unknown values. A name may have dots: `a.b`. */
export class Checks {
  readonly diagnostics: ProviderDiagnostic[] = [];
  readonly #config: Value;
  readonly #owner: string;

  constructor(config: Value, owner: string) {
    this.#config = config;
    this.#owner = owner;
  }

  value(name: string): Value | undefined {
    let value: Value | undefined = this.#config;
    for (const step of name.split(".")) {
      if (value?.kind !== "unknown") value = value && isMapping(value) ? value.entries.get(step) : undefined;
    }
    return value?.kind === "null" ? undefined : value;
  }

  /** Known, and not null. */
  has(name: string): boolean {
    return (this.value(name)?.kind ?? "unknown") !== "unknown";
  }

  text(name: string): string | undefined {
    const value = this.value(name);
    return value?.kind === "string" ? value.value : undefined;
  }

  refuse(name: string, problem: string): void {
    this.#add(name, error("Invalid backend argument", `"${name}" of ${this.#owner} ${problem}.`));
  }

  warn(name: string, summary: string, problem: string): void {
    this.#add(name, warning(summary, `"${name}" of ${this.#owner} ${problem}.`));
  }

  /** Refuses a known text that fails the test. */
  expect(name: string, test: (text: string) => boolean, problem: string): void {
    const text = this.text(name);
    if (text !== undefined && !test(text)) this.refuse(name, problem);
  }

  notEmpty(...names: string[]): void {
    for (const name of names) this.expect(name, (text) => text !== "", "must not be empty");
  }

  exclusive(first: string, second: string): void {
    const isSet = (name: string): boolean => this.has(name) && this.text(name) !== "";
    if (isSet(first) && isSet(second)) this.refuse(second, `cannot be set together with "${first}"`);
  }

  against(attributes: ReadonlyMap<string, AttributeSchema>, prefix = ""): void {
    for (const [key, { required, deprecated, nested }] of attributes) {
      const name = prefix + key;
      if (required && !this.value(name)) {
        const detail = `Set "${name}" for ${this.#owner}, in its block or with -backend-config.`;
        this.#add(name, error("Missing required argument", detail));
      } else if (deprecated && this.has(name)) {
        this.warn(name, "Deprecated backend argument", "is deprecated");
      }
      if (nested && this.has(name)) this.against(nested.attributes, `${name}.`);
    }
  }

  #add(name: string, diagnostic: ProviderDiagnostic): void {
    this.diagnostics.push({ ...diagnostic, path: name.split(".").map((step) => ({ kind: "attribute", name: step })) });
  }
}

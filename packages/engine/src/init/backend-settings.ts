import type { Module } from "@yuba/config";
import { didYouMean, error, type Diagnostic } from "@yuba/diagnostics";
import { decodeText, overrideBody, parse, quoteString, type Body } from "@yuba/hcl";
import type { BlockSchema } from "@yuba/providers";
import { isPrimitiveType, type Value } from "@yuba/values";
import { partialConfig } from "../storage/backend.js";
import type { Report } from "../request/outcome.js";

/** One `-backend-config`. A list's or an object's text is an expression; any other is taken as it stands. */
export type BackendSetting =
  | { readonly kind: "argument"; readonly name: string; readonly text: string }
  | { readonly kind: "file"; readonly filename: string; readonly content: Uint8Array };

/** Backends are given their credentials this way. */
const unquoted = (diagnostics: readonly Diagnostic[]): Diagnostic[] =>
  diagnostics.map((one) => ({ ...one, hideSource: true }));

function bodyOf(report: Report, setting: BackendSetting, { attributes }: BlockSchema): Body {
  const parsed = (text: string, filename: string): Body => {
    const { value, diagnostics } = parse(text, filename);
    report.check(unquoted(diagnostics));
    return value;
  };
  if (setting.kind === "file")
    return parsed(report.take(decodeText(setting.content, setting.filename)), setting.filename);
  const { name, text } = setting;
  const attribute =
    attributes.get(name) ??
    report.stop(
      error(
        "Unknown backend argument",
        `This backend has no argument named ${JSON.stringify(name)}.${didYouMean(name, attributes.keys())}`,
      ),
    );
  return parsed(
    `${name} = ${attribute.type && isPrimitiveType(attribute.type) ? quoteString(text) : text}\n`,
    `<-backend-config ${name}>`,
  );
}

/** The backend block with the settings laid over it, the last on top. */
export function completeConfig(
  report: Report,
  root: Module,
  schema: BlockSchema,
  settings: readonly BackendSetting[],
): Value {
  let { body } = root.backend!;
  for (const setting of settings) {
    const own = bodyOf(report, setting, schema);
    report.check(unquoted(partialConfig(root, schema, own).diagnostics));
    body = overrideBody(body, own);
  }
  const { value, diagnostics } = partialConfig(root, schema, body);
  report.check(unquoted(diagnostics));
  return value;
}

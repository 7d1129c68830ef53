// The two calls that answer piece by piece, each gathered into one answer.
import { errorOf, hasErrors } from "@yuba/diagnostics";
import type { Answer, ListedObject } from "@yuba/providers";
import type { Type } from "@yuba/values";
import type { Client } from "./client.js";
import type { Identities } from "./identities.js";
import { unpackDiagnostics, unpackValue } from "./wire/convert.js";
import type { Request, Response } from "./wire/methods.js";

export async function invokeAction(
  client: Client,
  request: Request<"InvokeAction">,
  onProgress: (message: string) => void,
): Promise<Answer> {
  const detail = `The provider ${client.name} did not say how the action ended. It may have done part of its work.`;
  let answer: Answer = { diagnostics: [errorOf("provider-failed", "Action has no result", detail)] };
  await client.stream("InvokeAction", request, ({ progress, completed }) => {
    if (progress) onProgress(progress.message ?? "");
    if (completed) answer = { diagnostics: unpackDiagnostics(completed.diagnostics) };
    return true;
  });
  return answer;
}

export async function listObjects(
  client: Client,
  identities: Identities,
  request: Request<"ListResource"> & { readonly type: string; readonly limit: number },
  objectType: Type,
): Promise<Answer & { objects: ListedObject[] }> {
  const events: Response<"ListResource">[] = [];
  let found = 0;
  // A provider may take the limit as a mere hint.
  await client.stream("ListResource", request, (event) => {
    events.push(event);
    if (event.identity) found++;
    return found < request.limit && !hasErrors(unpackDiagnostics(event.diagnostics));
  });
  const objects: ListedObject[] = [];
  for (const { identity: packed, displayName = "", value } of events) {
    const identity = packed && (await identities.unpack(request.type, packed));
    const wanted = request.includeValues ? value : undefined;
    if (identity) objects.push({ identity, displayName, value: wanted && unpackValue(wanted, objectType) });
  }
  return { objects, diagnostics: events.flatMap((event) => unpackDiagnostics(event.diagnostics)) };
}

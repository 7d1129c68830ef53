import { markedPaths, markPaths, withMarks, type Value } from "@yuba/values";
import { attribute, withAttributes } from "./objects.js";

/**
 * An object of the built-in provider as a person may see it: a `terraform_data`'s `output` is sensitive wherever the
 * `input` of one of `versions` is. It is for showing only, since working configurations use that `output` where a
 * sensitive value is refused.
 */
export function markCopiedSecrets(type: string, object: Value, versions: readonly Value[] = [object]): Value {
  if (type !== "terraform_data" || object.kind !== "object") return object;
  const paths = versions.flatMap((version) => markedPaths(attribute(version, "input")));
  if (paths.length === 0) return object;
  return withMarks(withAttributes(object, { output: markPaths(attribute(object, "output"), paths) }), object.marks);
}

import { PHRASES } from "@yuba/diagnostics";

export const missingBucket = (name: string): string =>
  `the ${PHRASES.missingBucket}. Create "${name}", or check its name and where it is looked for`;

// Each is far above real use, and stated in docs/functions.md.

/** OpenTofu's own limit. */
export const MAX_RANGE_SIZE = 1024;
export const MAX_PRODUCT_SIZE = 2_000_000;
export const MAX_TEMPLATE_DEPTH = 128;
export const MAX_YAML_DEPTH = 1000;
/** The values that a document's aliases stand for, in all. */
export const MAX_YAML_ALIASED_VALUES = 5_000_000;
export const MAX_FORMAT_WIDTH = 1_000_000;
export const MAX_GUNZIPPED_BYTES = 256 * 2 ** 20;
export const MAX_GLOB_ALTERNATIVES = 10_000;

export {
  boolType,
  conforms,
  describeType,
  dynamicType,
  hasDynamic,
  isCollectionType,
  isPrimitiveType,
  listType,
  mapType,
  numberType,
  objectType,
  setType,
  stringType,
  tupleType,
  typeEquals,
  withoutOptional,
} from "./type.js";
export type { CollectionType, ObjectType, TupleType, Type } from "./type.js";
export {
  boolValue,
  commonType,
  isMapping,
  isSequence,
  listValue,
  mapValue,
  nullValue,
  numberValue,
  objectValue,
  stringValue,
  tupleValue,
  unknownValue,
} from "./value.js";
export type {
  BoolValue,
  Bound,
  ContainerBase,
  DeprecationMark,
  ListValue,
  MapValue,
  MappingValue,
  Mark,
  NullValue,
  NumberValue,
  ObjectValue,
  Refinement,
  SequenceValue,
  SetValue,
  StringValue,
  TupleValue,
  UnknownValue,
  Value,
  ValueBase,
} from "./value.js";
export { setValue, valueKey } from "./set.js";
export {
  containsMark,
  deepMarks,
  hasMark,
  mark,
  mergeMarks,
  removeMarks,
  unmark,
  unmarkDeep,
  withMarks,
} from "./marks.js";
export { formatPath, markPaths, markedPaths, pathEquals, transform, unknownAsNull, valueAt, walk } from "./path.js";
export type { MarkedPath, Path, PathStep } from "./path.js";
export { isLarge, recall } from "./recall.js";
export { identical } from "./identical.js";
export { compareStrings, quoteString } from "./text.js";
export {
  addNumbers,
  compareNumbers,
  isInfinite,
  isInteger,
  isNegative,
  negateNumber,
  toBigInt,
  toDouble,
  toNum,
  toSafeInteger,
} from "./number.js";
export type { Num } from "./number.js";
export { formatFloat, formatNumber, numbersEqual, parseNumber } from "./number-text.js";
export { parseDuration } from "./duration.js";
export { equals } from "./equals.js";
export { arithmetic, compare, negate, not } from "./operators.js";
export { admits, lengthOf, lengthRange, refine, safePrefix } from "./refinement.js";
export { convert } from "./convert.js";
export type { Conversion } from "./convert.js";
export { canConvert, unify } from "./unify.js";
export { CodecError } from "./codec/error.js";
export { JsonNumber, parseJson } from "./codec/json-parse.js";
export type { Json, JsonObject } from "./codec/json-parse.js";
export { stringifyJson } from "./codec/json-write.js";
export { typeFromJson, typeToJson } from "./codec/type-json.js";
export { decodeJson, decodeUntypedJson, encodeJson, impliedValue, valueFromJson, valueToJson } from "./codec/json.js";
export { decodeMsgpack } from "./codec/msgpack-read.js";
export { encodeMsgpack } from "./codec/msgpack-write.js";
export { fromPlain, toPlain } from "./codec/plain.js";
export type { Plain } from "./codec/plain.js";

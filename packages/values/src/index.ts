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
export { identical } from "./identical.js";
export { compareStrings, quoteString } from "./text.js";
export {
  addNumbers,
  compareNumbers,
  divideNumbers,
  isInfinite,
  isInteger,
  isNegative,
  moduloNumbers,
  multiplyNumbers,
  negateNumber,
  subtractNumbers,
  toBigInt,
  toDouble,
  toNum,
  toSafeInteger,
} from "./number.js";
export type { Num } from "./number.js";
export { formatFloat, formatNumber, numbersEqual, parseNumber } from "./number-text.js";

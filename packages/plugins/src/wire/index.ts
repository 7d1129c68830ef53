import { encodeSchema } from "../schema/encode.js";
import { createCertificate } from "./certificate.js";
import { packValue, unpackValue } from "./convert.js";
import { MAGIC_COOKIE, methodPath, METHODS, SHUTDOWN_PATH } from "./methods.js";
import { decode, encode } from "./protobuf.js";

/** What it takes to serve the protocol from the provider's side. */
export const wire = {
  methods: METHODS,
  methodPath,
  shutdownPath: SHUTDOWN_PATH,
  magicCookie: MAGIC_COOKIE,
  encode,
  decode,
  encodeSchema,
  packValue,
  unpackValue,
  createCertificate,
} as const;

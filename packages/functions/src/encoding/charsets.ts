import { quoteString } from "@yuba/values";
import { fail, failQuoting } from "../define.js";
import { utf8Text } from "./bytes.js";

/** A codec need not check its work: text is read back after writing, and U+FFFD stands for whatever is unreadable. */
interface Charset {
  encode(text: string): Buffer;
  decode(bytes: Buffer): string;
}

export function encodeText(text: string, name: string): Buffer {
  const charset = findCharset(name);
  const bytes = charset.encode(text);
  const lost = charset.decode(bytes) !== text || (text.includes("\ufffd") && !/utf|18030/i.test(name));
  return lost ? fail("has a character that the encoding lacks", 0) : bytes;
}

export function decodeText(bytes: Buffer, name: string): string {
  const text = findCharset(name).decode(bytes);
  return text.includes("\ufffd") ? fail("holds bytes that mean nothing in the encoding", 0) : text;
}

function library(name: string): Charset {
  const iconv = (): typeof import("iconv-lite") => require("iconv-lite") as typeof import("iconv-lite");
  return {
    encode: (text) => iconv().encode(text, name),
    decode: (bytes) => iconv().decode(bytes, name, { stripBOM: false }),
  };
}

/** An encoding of one byte for each character, given as its 256 characters. */
function table(characters: () => string): Charset {
  return {
    encode(text) {
      const all = characters();
      return Buffer.from(Array.from(text, (character) => Math.max(0, all.indexOf(character))));
    },
    decode(bytes) {
      const all = characters();
      return Array.from(bytes, (byte) => all[byte]).join("");
    },
  };
}

function patched(characters: string, changes: Readonly<Record<number, string>>): string {
  return Array.from(characters, (character, byte) => changes[byte] ?? character).join("");
}

const everyByte = (name: string): string =>
  library(name).decode(Buffer.from(Array.from({ length: 256 }, (_, byte) => byte)));

/** IBM's code page 37, as the Latin-1 byte that each of its bytes stands for. */
const EBCDIC = Buffer.from(
  "AAECA5wJhn+XjY4LDA0ODxAREhOdhQiHGBmSjxwdHh+AgYKDhAoXG4iJiouMBQYHkJEWk5SVlgSYmZqbFBWeGiCg" +
    "4uTg4ePl5/GiLjwoK3wm6err6O3u7+zfISQqKTusLS/CxMDBw8XH0aYsJV8+P/jJysvIzc7PzGA6I0AnPSLYYWJj" +
    "ZGVmZ2hpq7vw/f6xsGprbG1ub3Bxcqq65rjGpLV+c3R1dnd4eXqhv9Dd3q5eo6W3qae2vL2+W12vqLTXe0FCQ0RF" +
    "RkdISa309vLz9X1KS0xNTk9QUVK5+/z5+v9c91NUVVZXWFlastTW0tPVMDEyMzQ1Njc4ObPb3Nnanw==",
  "base64",
).toString("latin1");

function utf16(bigEndian: boolean): Charset {
  const ordered = (bytes: Buffer): Buffer => (bigEndian ? Buffer.from(bytes).swap16() : bytes);
  return {
    encode: (text) => ordered(Buffer.from(text, "utf16le")),
    decode: (bytes) =>
      bytes.length % 2 === 1
        ? "\ufffd"
        : ordered(bytes)
            .toString("utf16le")
            .replace(/\p{Surrogate}/gu, "\ufffd"),
  };
}

const UTF16_WITH_MARK: Charset = {
  encode: (text) => utf16(true).encode(`\ufeff${text}`),
  decode: (bytes) =>
    utf16(bytes[0] !== 0xff || bytes[1] !== 0xfe)
      .decode(bytes)
      .replace(/^\ufeff/, ""),
};

// The two 7-bit encodings below carry the pairs of bytes of an 8-bit one, less their top bits, between escapes.
const low = (bytes: Buffer): string =>
  bytes.some((byte) => byte < 0xa1) ? "?" : Buffer.from(bytes.map((byte) => byte & 0x7f)).toString("latin1");
const high = (text: string): Buffer => Buffer.from(Buffer.from(text, "latin1").map((byte) => byte | 0x80));
const ESCAPE = "\x1b";

const ISO_2022_JP: Charset = {
  encode(text) {
    const runs = text.replace(/[\u0080-\uffff]+/g, (wide) => {
      const shifted = wide.replace(/[\uff61-\uff9f]+|[^\uff61-\uff9f]+/g, (run) =>
        /^[\uff61-\uff9f]/.test(run)
          ? `${ESCAPE}(I${low(library("shiftjis").encode(run))}`
          : `${ESCAPE}$B${low(library("eucjp").encode(run))}`,
      );
      return `${shifted}${ESCAPE}(B`;
    });
    return Buffer.from(runs, "latin1");
  },
  decode(bytes) {
    if (bytes.some((byte) => byte > 0x7f)) return "\ufffd";
    const runs = `(B${bytes.toString("latin1")}`.split(ESCAPE).map((run) => {
      const [mode, body] = [run.slice(0, 2), run.slice(2)];
      if (mode === "(B" || mode === "(J") return body;
      if (mode === "(I") return library("shiftjis").decode(high(body));
      return mode === "$B" || mode === "$@" ? library("eucjp").decode(high(body)) : "\ufffd";
    });
    return runs.join("");
  },
};

const HZ: Charset = {
  encode(text) {
    const shifted = text.replaceAll("~", "~~").replace(/[\u0080-\uffff]+/g, (run, at: number, all: string) => {
      return `~{${low(library("gbk").encode(run))}${at + run.length < all.length ? "~}" : ""}`;
    });
    return Buffer.from(shifted, "latin1");
  },
  decode: (bytes) =>
    bytes.toString("latin1").replace(/~\{((?:[^~].)*)(?:~\}|$)|~[^]?|[\u0080-\u00ff]/g, (token, run?: string) => {
      if (run !== undefined) return library("gbk").decode(high(run));
      return token === "~~" ? "~" : token === "~\n" || token === "~}" ? "" : "\ufffd";
    }),
};

/** Each part of ISO 8859 with its registered aliases, besides `ISO-8859-n`. */
const ISO_8859: Readonly<Record<number, string>> = {
  1: "iso_8859-1:1987 iso_8859-1 iso-ir-100 latin1 l1 ibm819 cp819 csisolatin1",
  2: "iso_8859-2:1987 iso_8859-2 iso-ir-101 latin2 l2 csisolatin2",
  3: "iso_8859-3:1988 iso_8859-3 iso-ir-109 latin3 l3 csisolatin3",
  4: "iso_8859-4:1988 iso_8859-4 iso-ir-110 latin4 l4 csisolatin4",
  5: "iso_8859-5:1988 iso_8859-5 iso-ir-144 cyrillic csisolatincyrillic",
  6: "iso_8859-6:1987 iso_8859-6 iso-ir-127 ecma-114 asmo-708 arabic csisolatinarabic iso-8859-6-e iso_8859-6-e csiso88596e iso-8859-6-i iso_8859-6-i csiso88596i",
  7: "iso_8859-7:1987 iso_8859-7 iso-ir-126 elot_928 ecma-118 greek greek8 csisolatingreek",
  8: "iso_8859-8:1988 iso_8859-8 iso-ir-138 hebrew csisolatinhebrew iso-8859-8-e iso_8859-8-e csiso88598e iso-8859-8-i iso_8859-8-i csiso88598i",
  9: "iso_8859-9:1989 iso_8859-9 iso-ir-148 latin5 l5 csisolatin5",
  10: "iso_8859-10:1992 iso-ir-157 latin6 l6 csisolatin6",
  13: "csiso885913",
  14: "iso_8859-14:1998 iso_8859-14 iso-ir-199 latin8 l8 iso-celtic csiso885914",
  15: "iso_8859-15 latin-9 csiso885915",
  16: "iso_8859-16:2001 iso_8859-16 iso-ir-226 latin10 l10 csiso885916",
};

/** The same for the DOS code pages, besides `IBMnnn`, `cpnnn` and the bare number. */
const DOS: Readonly<Record<number, string>> = {
  437: "cspc8codepage437",
  850: "cspc850multilingual",
  852: "cspcp852",
  855: "csibm855",
  860: "csibm860",
  862: "cspc862latinhebrew",
  863: "csibm863",
  865: "csibm865",
  866: "csibm866",
};

function isoPart(part: string): Charset {
  // Only these two parts have the control characters from 0x80 to 0x9f.
  const controls = part === "1" || part === "9";
  return table(() =>
    everyByte(`iso8859${part}`).replace(/[\u0080-\u009f]/g, (control) => (controls ? control : "\ufffd")),
  );
}

/** The names are those of the IANA registry that OpenTofu has an encoding for. */
const CHARSETS: readonly (readonly [names: string, charset: Charset])[] = [
  ["utf-8 csutf8", { encode: (text) => Buffer.from(text), decode: (bytes) => utf8Text(bytes) ?? "\ufffd" }],
  ["utf-16 csutf16", UTF16_WITH_MARK],
  ["utf-16be csutf16be", utf16(true)],
  ["utf-16le csutf16le", utf16(false)],
  [
    "us-ascii us iso-ir-6 ansi_x3.4-1968 ansi_x3.4-1986 iso_646.irv:1991 iso646-us ibm367 cp367 csascii",
    library("ascii"),
  ],
  ...Object.entries(ISO_8859).map(([part, names]) => [`iso-8859-${part} ${names}`, isoPart(part)] as const),
  ...Object.entries(DOS).map(([page, name]) => [`ibm${page} cp${page} ${page} ${name}`, library(`cp${page}`)] as const),
  ...[874, 1250, 1251, 1252, 1253, 1254, 1255, 1256, 1257, 1258].map(
    (page) => [`windows-${page} cswindows${page}`, library(`cp${page}`)] as const,
  ),
  ["ibm00858 ccsid00858 cp00858 pc-multilingual-850+euro csibm00858", library("cp858")],
  ["ibm037 cp037 ebcdic-cp-us ebcdic-cp-ca ebcdic-cp-wt ebcdic-cp-nl csibm037", table(() => EBCDIC)],
  ["ibm01140 ccsid01140 cp01140 ebcdic-us-37+euro csibm01140", table(() => patched(EBCDIC, { 0x9f: "€" }))],
  [
    "ibm1047 ibm-1047 csibm1047",
    table(() => patched(EBCDIC, { 0x5f: "^", 0xad: "[", 0xb0: "¬", 0xba: "Ý", 0xbb: "¨", 0xbd: "]" })),
  ],
  ["koi8-r cskoi8r", library("koi8r")],
  ["koi8-u cskoi8u", table(() => patched(everyByte("koi8u"), { 0xae: "ў", 0xbe: "Ў" }))],
  [
    "macintosh mac csmacintosh",
    table(() => patched(everyByte("macintosh"), { 0xbd: "\u03a9", 0xdb: "€", 0xf0: "\uf8ff" })),
  ],
  ["shift_jis ms_kanji csshiftjis", library("shiftjis")],
  ["euc-jp extended_unix_code_packed_format_for_japanese cseucpkdfmtjapanese", library("eucjp")],
  ["iso-2022-jp csiso2022jp", ISO_2022_JP],
  ["euc-kr cseuckr", library("euckr")],
  ["gbk cp936 ms936 windows-936 csgbk", library("gbk")],
  ["gb18030 csgb18030", library("gb18030")],
  ["hz-gb-2312", HZ],
  ["big5 csbig5", library("big5")],
];

function findCharset(name: string): Charset {
  const wanted = name.trim().toLowerCase();
  const [, charset] = CHARSETS.find(([names]) => names.split(" ").includes(wanted)) ?? [];
  return (
    charset ?? failQuoting(`${quoteString(name)} is not the IANA name of a supported encoding, such as "UTF-16LE"`, 1)
  );
}

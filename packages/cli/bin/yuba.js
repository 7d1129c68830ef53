#!/usr/bin/env node
"use strict";
// Runs the bundle, and the libraries packed beside it, from V8's compiled form of each, which is made on first use:
// compiling is most of a short command.
const fs = require("node:fs");
const { createRequire } = require("node:module");
const { dirname, join } = require("node:path");
const { Script } = require("node:vm");

function readCache(cache) {
  try {
    return fs.readFileSync(cache);
  } catch {
    return undefined;
  }
}

/** Where the bundle's folder is read-only there is no cache, and each run compiles only what it calls. */
function writeCache(cache, filename, source) {
  const partial = `${cache}.${process.pid}`;
  const { setFlagsFromString } = require("node:v8");
  try {
    fs.accessSync(dirname(cache), fs.constants.W_OK);
    setFlagsFromString("--no-lazy");
    const script = new Script(source, { filename });
    setFlagsFromString("--lazy");
    fs.writeFileSync(partial, script.createCachedData());
    fs.renameSync(partial, cache);
  } catch {
    fs.rmSync(partial, { force: true });
  }
}

function evaluate(filename, source) {
  const { size, mtimeMs } = fs.statSync(filename);
  const cache = `${filename}.${process.versions.v8}-${process.arch}-${size}-${mtimeMs}.cache`;
  const cachedData = readCache(cache);
  if (!cachedData) writeCache(cache, filename, source);
  return new Script(source, { filename, cachedData }).runInThisContext();
}

const bundle = join(__dirname, "../bundle/yuba.js");
const requireInstalled = createRequire(bundle);

function requireAny(name) {
  if (!name.startsWith("./libraries/")) return requireInstalled(name);
  const filename = join(dirname(bundle), name);
  if (!require.cache[filename]) {
    const exported = {};
    const source = `(function (exports, require, __filename, __dirname) {${fs.readFileSync(filename, "utf8")}\n})`;
    evaluate(filename, source)(exported, requireInstalled, filename, dirname(filename));
    require.cache[filename] = { id: filename, filename, loaded: true, exports: exported };
  }
  return require.cache[filename].exports;
}

// The bundle is one function, all in ASCII.
evaluate(bundle, fs.readFileSync(bundle, "latin1"))(Object.assign(requireAny, { resolve: requireInstalled.resolve }));

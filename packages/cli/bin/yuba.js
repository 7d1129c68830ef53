#!/usr/bin/env node
"use strict";
// Runs the bundle from V8's compiled form of it, which is made on first use: compiling is most of a short command.
const fs = require("node:fs");
const { createRequire } = require("node:module");
const { dirname, join } = require("node:path");
const { Script } = require("node:vm");

const bundle = join(__dirname, "../bundle/yuba.js");
const { size, mtimeMs } = fs.statSync(bundle);
const cache = `${bundle}.${process.versions.v8}-${process.arch}-${size}-${mtimeMs}.cache`;
// The bundle is one function, all in ASCII.
const source = fs.readFileSync(bundle, "latin1");

function readCache() {
  try {
    return fs.readFileSync(cache);
  } catch {
    return undefined;
  }
}

/** Where the bundle's folder is read-only there is no cache, and each run compiles only what it calls. */
function writeCache() {
  const partial = `${cache}.${process.pid}`;
  const { setFlagsFromString } = require("node:v8");
  try {
    fs.accessSync(dirname(bundle), fs.constants.W_OK);
    setFlagsFromString("--no-lazy");
    const script = new Script(source, { filename: bundle });
    setFlagsFromString("--lazy");
    fs.writeFileSync(partial, script.createCachedData());
    fs.renameSync(partial, cache);
  } catch {
    fs.rmSync(partial, { force: true });
  }
}

const cachedData = readCache();
if (!cachedData) writeCache();
new Script(source, { filename: bundle, cachedData }).runInThisContext()(createRequire(bundle));

#!/usr/bin/env node
// The same provider as a plugin, which Yuba and OpenTofu both run.
import { files } from "./provider.mjs";

files.serve(process);

#!/usr/bin/env node
"use strict";
require("../bundle/yuba.js");

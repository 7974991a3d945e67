#!/usr/bin/env node
require("./launch.js")(["install", ...process.argv.slice(2)]);

#!/usr/bin/env node
import { main } from "../dist/heartbeat.js";

await main(["install", ...process.argv.slice(2)]);

#!/usr/bin/env node
import { main } from "../dist/heartbeat.js";

await main(process.argv.slice(2));

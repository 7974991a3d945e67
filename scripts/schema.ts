import { writeFileSync } from "node:fs";
import { configJsonSchema } from "../src/config/schema.ts";

const path = new URL("../config/config.schema.json", import.meta.url);
writeFileSync(path, `${JSON.stringify(configJsonSchema(), null, 2)}\n`);

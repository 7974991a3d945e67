// Collects garbage ten times a second, so that whatever is held only weakly is lost on every run and not on one in many.
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

setFlagsFromString("--expose-gc");
setInterval(runInNewContext("gc"), 100).unref();

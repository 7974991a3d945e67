// Collects garbage ten times a second, so that whatever is held only weakly is lost on every run and not on one in many.
const { setFlagsFromString } = require("node:v8");
const { runInNewContext } = require("node:vm");

setFlagsFromString("--expose-gc");
setInterval(runInNewContext("gc"), 100).unref();
// With other flags V8 would refuse the code cache that all tests share, and this run would replace it.
setFlagsFromString("--no-expose-gc");

// Makes the disk full (SANDBOX_DISK=ENOSPC) or read-only (EROFS). File modes cannot do that to root.
const { DATA_WRITES, interceptWrites, openWithoutWriting } = require("./writes.js");

const code = process.env.SANDBOX_DISK;
const description = code === "ENOSPC" ? "no space left on device" : "read-only file system";

interceptWrites((operation, parameters) => {
  if (code === "ENOSPC") {
    // A full disk still lets files be emptied, renamed and removed.
    if (![...DATA_WRITES, "mkdir", "mkdtemp"].includes(operation)) return;
    openWithoutWriting(operation, parameters);
  }
  throw Object.assign(new Error(`${code}: ${description}, ${operation}`), { code, syscall: operation });
});

const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");

const DATA_WRITES = ["write", "writev", "writeFile", "appendFile", "copyFile"];
const OTHER_CHANGES = ["open", "mkdir", "mkdtemp", "rename", "link", "symlink", "unlink", "rm", "truncate", "chmod"];
const CHANGES = [...DATA_WRITES, ...OTHER_CHANGES];

/**
 * Calls `before(operation, parameters)` ahead of every change to the disk, in all of Node's calling styles.
 * If it throws, the change fails with that error.
 */
function interceptWrites(before) {
  let isInside = false;

  function wrap(owner, name, operation, fail) {
    if (!owner[name]) return;
    owner[name] = new Proxy(owner[name], {
      apply(original, self, parameters) {
        // Node builds some of these from others; only the outermost is a step.
        if (isInside || !changesDisk(operation, parameters)) return Reflect.apply(original, self, parameters);
        isInside = true;
        try {
          const error = attempt(() => before(operation, self?.fd ? [self.fd, ...parameters] : parameters));
          return error ? fail(error, parameters) : Reflect.apply(original, self, parameters);
        } finally {
          isInside = false;
        }
      },
    });
  }

  for (const operation of CHANGES) {
    wrap(fs, operation, operation, (error, parameters) => process.nextTick(parameters.at(-1), error));
    wrap(fs.promises, operation, operation, (error) => Promise.reject(error));
    wrap(fs, `${operation}Sync`, operation, (error) => {
      throw error;
    });
  }
  // Node does not export the class of file handles, so each is wrapped as it is opened.
  const { open } = fs.promises;
  fs.promises.open = async (...parameters) => {
    const handle = await open(...parameters);
    for (const operation of CHANGES) wrap(handle, operation, operation, (error) => Promise.reject(error));
    return handle;
  };
  syncBuiltinESMExports();
}

/** The first half of `writeFile`: the file is there, and empty. */
function openWithoutWriting(operation, [path, , options]) {
  if (operation === "writeFile" && typeof path !== "number") fs.writeFileSync(path, "", options);
}

function changesDisk(operation, [target, flags]) {
  if (target === 1 || target === 2) return false;
  if (operation === "mkdir") return !fs.existsSync(target);
  if (operation !== "open") return true;
  return typeof flags === "number" ? (flags & 3) !== 0 : typeof flags === "string" && /[wa+]/.test(flags);
}

function attempt(action) {
  try {
    action();
    return undefined;
  } catch (error) {
    return error;
  }
}

module.exports = { DATA_WRITES, interceptWrites, openWithoutWriting };

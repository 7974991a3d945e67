// Refuses every connection that would leave the machine, before its name is even looked up.
const { Socket } = require("node:net");

const isLoopback = (host) => /^(localhost|127(\.\d+){3}|::1)$/.test(host);

function hostOf([first, second]) {
  // `net.connect` passes its arguments on as one array.
  const options = Array.isArray(first) ? first[0] : first;
  if (typeof options === "object") return options.host ?? "localhost";
  return typeof second === "string" ? second : "localhost";
}

Socket.prototype.connect = new Proxy(Socket.prototype.connect, {
  apply(connect, socket, parameters) {
    const host = hostOf(parameters);
    if (isLoopback(host)) return Reflect.apply(connect, socket, parameters);
    const error = new Error(`Tests may only connect to loopback, not to ${host}`);
    socket.connecting = true;
    process.nextTick(() => socket.destroy(Object.assign(error, { code: "ENETUNREACH" })));
    return socket;
  },
});

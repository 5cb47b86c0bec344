// Loaded before a Node.js tool, so that each connection it tries fails at once. The one exception
// is the port of the checks' own server on the loopback address.
const { Socket } = require("node:net");

const connect = Socket.prototype.connect;
Socket.prototype.connect = function (...given) {
  const { host, port } = given.flat()[0] ?? {};
  if (host === "127.0.0.1" && String(port) === process.env.EXPORT_CHECKS_PORT) {
    return connect.apply(this, given);
  }
  process.nextTick(() => this.destroy(new Error("The export checks run offline.")));
  return this;
};

// Loaded before a Node.js tool, so that each connection it tries fails at once.
require("node:net").Socket.prototype.connect = function () {
  process.nextTick(() => this.destroy(new Error("The export checks run offline.")));
  return this;
};

// A mock model. The prompt's first number says which of the case's outputs to give.
const { readFileSync } = require("node:fs");

const outputs = JSON.parse(readFileSync("outputs.json", "utf8"));

module.exports = class {
  id = () => "mock";

  async callApi(prompt, { test, vars }) {
    const id = test.description in outputs ? test.description : JSON.parse(test.description);
    const output = outputs[id][Number(prompt.match(/\d+/)[0]) % outputs[id].length];
    const seen = Buffer.from(JSON.stringify({ id, prompt, vars })).toString("hex");
    return { output, cost: 0.01, tokenUsage: { total: 100 }, metadata: { seen, tool_calls: [] } };
  }
};

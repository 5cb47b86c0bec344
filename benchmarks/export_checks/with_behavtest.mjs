// Loads a suite, and calls the scorers that it defines as BehavTest does: with text for output.
import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const read = (file) => JSON.parse(readFileSync(file, "utf8"));
const file = process.argv[2];
const { scorers = {}, ...suite } = file.endsWith(".json")
  ? read(file)
  : (await import(pathToFileURL(file))).default;
const outputs = read("outputs.json");

// A scorer that throws makes the attempt an error.
function passes(scorer, output) {
  try {
    return scorer({ output, trace: [] });
  } catch (error) {
    if (error.message.startsWith("Cannot tell")) return false;
    throw error;
  }
}

const found = {};
for (const { source, input, expected, scorers: names } of suite.cases) {
  const wrapped = typeof input === "object" && "input" in input;
  found[source.ref] = { input: wrapped ? input.input : input, expected: expected ?? null };
  if (names.every((name) => name in scorers)) {
    found[source.ref].passed = outputs[source.ref]
      .map((output) => (typeof output === "string" ? output : JSON.stringify(output)))
      .map((output) => names.every((name) => passes(scorers[name], output)));
  }
}
writeFileSync("suite-data.json", JSON.stringify(suite));
writeFileSync("found.json", JSON.stringify(found));

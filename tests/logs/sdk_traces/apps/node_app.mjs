// Plays the conversation with Vercel's AI SDK or Mastra, under the tracer that is named.
import assert from "node:assert";
import { readFileSync } from "node:fs";
import { createOpenAI } from "@ai-sdk/openai";
import { z } from "zod";

const SCRIPT = JSON.parse(readFileSync("script.json", "utf8"));
const SERVER = process.env.SERVER;
const name = process.argv[2];

const openai = createOpenAI({ baseURL: `${SERVER}/v1` });
const models = { chat: openai.chat("scripted"), responses: openai.responses("scripted") };
const findOrder = {
  description: "Say where an order is.",
  inputSchema: z.object({ order: z.number() }),
  execute: async ({ order }) => SCRIPT.results[order],
};

const post = (path, body = {}) => fetch(SERVER + path, { method: "POST", body: JSON.stringify(body) });

async function aiSdk() {
  const { generateText, registerTelemetry, stepCountIs, streamText } = await import("ai");
  const { LegacyOpenTelemetry, OpenTelemetry } = await import("@ai-sdk/otel");
  const { OTLPTraceExporter } = await import("@opentelemetry/exporter-trace-otlp-http");
  const { BatchSpanProcessor, NodeTracerProvider } = await import("@opentelemetry/sdk-trace-node");
  const exporter = new OTLPTraceExporter({ url: `${SERVER}/v1/traces` });
  const provider = new NodeTracerProvider({ spanProcessors: [new BatchSpanProcessor(exporter)] });
  provider.register();
  registerTelemetry(name === "ai-sdk" ? new OpenTelemetry() : new LegacyOpenTelemetry());
  return async (model, streamed) => {
    const result = await (streamed ? streamText : generateText)({
      model,
      system: SCRIPT.system,
      prompt: SCRIPT.question,
      tools: { [SCRIPT.tool]: findOrder },
      stopWhen: stepCountIs(3),
    });
    return [await result.text, () => provider.forceFlush()];
  };
}

async function mastra() {
  const { Agent } = await import("@mastra/core/agent");
  const { Mastra } = await import("@mastra/core/mastra");
  const { createTool } = await import("@mastra/core/tools");
  const { Observability, TestExporter } = await import("@mastra/observability");
  const { OtelExporter } = await import("@mastra/otel-exporter");
  return async (model, streamed) => {
    const custom = { endpoint: `${SERVER}/v1/traces`, protocol: "http/json" };
    const exporter =
      name === "mastra"
        ? new TestExporter()
        : new OtelExporter({ provider: { custom }, signals: { logs: false } });
    const tools = { [SCRIPT.tool]: createTool({ id: SCRIPT.tool, ...findOrder }) };
    const shop = new Agent({ id: "shop", name: "shop", instructions: SCRIPT.system, model, tools });
    const configs = { shop: { serviceName: "shop", exporters: [exporter] } };
    const observability = new Observability({ configs });
    const agent = new Mastra({ agents: { shop }, observability }).getAgent("shop");
    const result = await agent[streamed ? "stream" : "generate"](SCRIPT.question);
    const flush = async () => {
      for (const span of exporter.getCompletedSpans?.() ?? []) await post("/traces", span);
      await exporter.flush();
    };
    return [await result.text, flush];
  };
}

const answer = await (name.startsWith("mastra") ? mastra() : aiSdk());
for (const [api, model] of Object.entries(models)) {
  for (const streamed of [false, true]) {
    const [reply, flush] = await answer(model, streamed);
    assert.equal(reply, SCRIPT.reply);
    // A stream's last spans end just after its text is whole.
    await new Promise((resolve) => setTimeout(resolve, 500));
    await flush();
    await post(`/save/${name}.${api}${streamed ? "-streamed" : ""}`);
  }
}
process.exit(0);

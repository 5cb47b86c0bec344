// Reads what a promptfoo provider gave, from `output` and `context`. It comes after reply.js.
const response = context.providerResponse ?? {}, config = context.provider?.config ?? {};
const options = context.test?.options, stopped = response.finishReason;
refuseUnfinished({ finishReason: stopped });
const isTransformed = context.provider?.transform || options?.transform || options?.postprocess ||
  config.transformResponse || config.responseParser;

// promptfoo's output runs reasoning, calls and text together, so the raw response comes first.
// Services that imitate the Responses API do not all say `"object": "response"`.
const raw = itemsIn(response.raw) ?? itemsOf(response.raw?.output), items = raw ?? itemsIn(output);
let answer = items ? readItems(items) : output, doubt;
if (raw && isTransformed) {
  const left = stringsIn([output, parse(output)]).join();
  if (thoughts.some(each => each && left.includes(each))) doubt = 'the transform leaves reasoning in the output';
  if (calls.length) doubt = 'the transform may mix tool calls into the output';
  answer = typeof output === 'string' ? unreasoned(output) : output;
} else if (!items && stopped === 'tool_calls' && (config.functionToolCallbacks || context.metadata?.toolCalls)) {
  doubt = 'the output is the result of a tool, and not the reply';
}

// Without a raw response, Anthropic's blocks come as paragraphs, and OpenAI's old call as an object.
if (!items && typeof answer === 'string') {
  const THINKING = /(?:^|\n\n)(?:Thinking: [^]*?\nSignature: \S*|Redacted Thinking: \S+)(?=\n\n|$)/g;
  const rest = answer.replace(THINKING, '');
  if (rest !== answer) answer = rest.replace(/^\n\n/, '');
  if (answer !== output && /\nSignature: \S*(\n\n|$)/.test(answer) ||
    config.showThinking !== false && answer.startsWith('Thinking: ')) {
    doubt = 'the reasoning runs into the answer. Set showThinking: false for the provider';
  }
  const isBlock = each => stopped && /^((server_|mcp_)?tool_use|\w+_tool_result)$/.test(parse(each)?.type);
  const paragraphs = answer.split('\n\n');
  paragraphs.filter(isBlock).map(parse).forEach(readBlock);
  answer = unreasoned(paragraphs.filter(each => !isBlock(each)).join('\n\n'));
} else if (!items && stopped && answer?.name && typeof answer.arguments === 'string') {
  addCall(answer);
  answer = '';
}
const isAccountedFor = calls.length > 0 || stopped === 'stop';
const reported = context.metadata?.tool_calls ?? context.metadata?.toolCalls;
addListed(reported ?? [], call => addCall(call, call));
const steps = context.metadata?.steps;

const shows = name => {
  if (raw || context.metadata?.tool_calls) return true;
  const provider = context.provider?.constructor?.name;
  if (provider === 'OpenAiChatCompletionProvider') {
    return !isTransformed && !config.functionToolCallbacks && isAccountedFor;
  }
  if (provider !== 'AnthropicMessagesProvider') return !!(items ?? reported);
  // promptfoo drops the calls that Anthropic runs itself, so the tool must not be among those.
  const tools = Array.isArray(config.tools) ? config.tools : [];
  const isOurs = tool => isObject(tool) && /^(custom|function)$/.test(tool.type ?? 'custom');
  return !isTransformed && !config.extra_body?.mcp_servers && isAccountedFor && tools.length > 0 &&
    (tools.every(isOurs) || tools.some(tool => isOurs(tool) && (tool.function ?? tool).name === name));
};

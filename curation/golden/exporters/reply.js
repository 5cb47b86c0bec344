// Reads a reply in any provider's shape, as the gate does. The helpers of javascript.py are at hand.
// Exports hold this on one line, so each statement ends in a semicolon and no code ends in a comment.
const thoughts = [], calls = [], failed = new Set(), unanswered = [];
const plain = name => String(name).toLowerCase().replace(/[^a-z]/g, '');
const TEXT = /^(text|outputtext|refusal)$/;
const THOUGHT = /^(thinking|redactedthinking|reasoning|reasoningtext|reasoningcontent)$/;
const CALL = /^((server|mcp)?tooluse|(server)?toolcall|functioncall)$/;
const RESULT = /(toolresult|calloutput|functionresponse|mcplisttools|compaction)$/;

// Some chat templates open the block in the prompt, so that the reply only closes it.
const unreasoned = text => text
  .replace(/^\s*<\|(?=start\||channel\|)(?:[^]*channel\|>final.{0,40}?<\|message\|>|[^]*)|<\|(?:return|end)\|>\s*$/g, '')
  .replace(/^(?:\s*([<[\u25c1])((?:\w+:)?think|(?<=<)(?:thinking|thought|reasoning))[>\]\u25b7][^]*?(?:\1\/\2.\s*|$))+/i, '')
  .replace(/^(?:(?!<think>)[^])*?<\/think>\s*/i, '');
const ENDED = /^(stop|endturn|stopsequence|completed?|end|eos(token)?|toolcalls?|tooluse|functioncall|)$/;
const refuseUnfinished = reply => {
  const choices = reply?.choices ?? reply?.candidates, last = choices?.[0] ?? reply;
  const reason = last?.finish_reason ?? last?.finishReason ?? last?.stop_reason ?? last?.stopReason ?? '';
  if (!ENDED.test(plain(reason)) || /^(incomplete|failed|queued|in_progress|cancelled)$/.test(reply?.status)) {
    cannotTell('the reply was cut off or blocked before its end');
  }
  if (choices?.length > 1) cannotTell('the reply has several choices');
};
const isDown = value => isObject(value) &&
  (!!value.error || !!value.promptFeedback?.blockReason || Object.values(value).every(each => each === null || each === ''));

// Gemini and Bedrock name a block's kind by its one key.
const keyOf = block => {
  const keys = Object.keys(block)
    .filter(key => block[key] !== null && !/^(thought|thoughtsignature|index)$/.test(plain(key)));
  return keys.length === 1 ? keys[0] : '';
};
const kindOf = block => isObject(block) ? plain(block.type ?? keyOf(block)) : '';
const isCall = block => CALL.test(kindOf(block)) || typeof block?.function?.name === 'string';
// A tool that OpenAI runs itself, such as `web_search_call`.
const isHosted = item => /_call$/.test(item?.type) && !!(item.id ?? item.call_id);
const isMessage = value =>
  (/^(assistant|model)$/.test(value?.role) || /^(ai|AIMessageChunk)$/.test(value?.type)) &&
  ['content', 'parts', 'tool_calls', 'function_call', 'refusal'].some(key => key in value);

// These tell a failed call as model/tool_results.py does.
const FAILED = /^\s*([\w.]*(error|exception)\s*(:|\(|$)|error\b|traceback \(most recent|failed to\b|an? (\w+ )?(error|exception) (has )?occurred|(i )?encountered (an )?error|(tool|function|mcp) (execution |call |invocation )?(error|failed)|<tool_use_error>|tool \S+ (timed out|not found)|\S+ is not a valid tool|the tool call arguments are mal|\{[^{]*?["'](errors?["']\s*:(?!\s*(null|none|false|0\b|""|''|\[\s*\]|\{\s*\}))|status["']\s*:\s*["'](error|fail)|(success|ok)["']\s*:\s*false))/i;
const saysFailed = (key, value, fields) =>
  /^(is|has)?_?(errors?|exception)_?(message|msg|code|type)?$/.test(key) ? !/^(|0|none|ok|null|false|\[\]|\{\})$/i.test(textOf(value)) :
  /^(success|ok)$/.test(key) ? value === false :
  key === 'result' ? Object.keys(fields).length === 1 && isToolError(textOf(value)) :
  (/^status(_?code)?$/.test(key) || key === 'code' && 'message' in fields) && /^([45]\d\d$|error|fail)/i.test(textOf(value));
const isToolError = (text, fields = text[0] === '{' && parse(text) || {}) =>
  FAILED.test(text.slice(0, 200)) || text.endsWith('Fix the errors and try again.') ||
  Object.entries(fields).some(([key, value]) => saysFailed(key.toLowerCase(), value, fields));
const hasFailed = (entry, result) =>
  !!(entry?.failed || entry?.error || entry?.is_error) || isToolError(textOf(result ?? ''));
const addResult = message => {
  const at = unanswered.findLastIndex(([id]) => id && id === message.tool_call_id);
  const [answered] = unanswered.splice(Math.max(at, 0), 1);
  if (answered && hasFailed(message, message.content)) failed.add(answered[1]);
  return '';
};
const addCall = (given, name) => {
  const body = isObject(given) && !given.type && isCall(given) && given[keyOf(given)] || given;
  const call = [body?.function, body?.custom, body].find(isObject) ?? {};
  name = call.name ?? call.toolName ?? call.tool_name ?? name;
  if (typeof name !== 'string' || !name) cannotTell('a tool call has no name');
  const sent = call.arguments || call.args || call.input || call.parameters || call.action || {};
  calls.push({ name, arguments: typeof sent === 'string' ? parse(sent) ?? sent : sent });
  unanswered.push([given?.id, calls.at(-1)]);
  if (hasFailed(given, given?.result)) failed.add(calls.at(-1));
};
// A list may repeat the calls of the blocks, and cannot deny them.
const addListed = (listed, add) => {
  const before = calls.splice(0);
  listed.forEach(call => add(call));
  calls.push(...before.filter(call => !calls.some(each => textOf(each) === textOf(call))));
};

// Each of these returns the answer, and notes the calls and the reasoning.
const readBlock = block => {
  const kind = kindOf(block), text = typeof block === 'string' ? block : block?.text ?? block?.refusal;
  if (THOUGHT.test(kind) || block?.thought && TEXT.test(kind)) {
    thoughts.push(...stringsIn([text, block.thinking, [block.summary].flat().map(each => each?.text)]));
  } else if (typeof text === 'string' && (text === block || TEXT.test(kind))) return text;
  else if (isCall(block)) addCall(block);
  else if (isHosted(block)) addCall(block, block.type.slice(0, -5));
  else if (!RESULT.test(kind)) cannotTell(`the reply has a block of an unknown kind (${kind})`);
  return '';
};
const readMessage = message => {
  const earlier = calls.splice(0), content = message.parts ?? message.content ?? '';
  const text = [content, message.refusal ?? ''].flat().map(readBlock).join('');
  for (const [key, value] of [message, message.additional_kwargs ?? {}].flatMap(Object.entries)) {
    if (!/tool|function|call/i.test(key) || !value || value.length === 0) continue;
    const listed = key === 'function_call' ? [value] : /^tool_?calls$/i.test(key) && value;
    if (!Array.isArray(listed)) cannotTell(`the reply has calls in an unknown shape (${key})`);
    addListed(listed, addCall);
  }
  calls.unshift(...earlier);
  return unreasoned(text);
};
const readItems = items => items
  .map(item => isMessage(item) ? readMessage(item) : item?.role === 'tool' ? addResult(item) : readBlock(item))
  .filter(Boolean).join('\n');

// The messages and items of a reply. It is undefined for text and for the application's own JSON.
const itemsOf = value => {
  const fromModel = content => [{ role: 'assistant', content }];
  if (!isObject(value)) return undefined;
  if (Array.isArray(value)) {
    const streamed = value.filter(each => each?.candidates);
    if (streamed.length) return fromModel(streamed.flatMap(each => each.candidates[0]?.content?.parts ?? []));
    if (value.some(each => /^(user|system)$/.test(each?.role))) return undefined;
    if (value.some(each => isMessage(each) || isHosted(each))) return value;
    const isBlock = each => isCall(each) || each?.thought || each?.type && THOUGHT.test(kindOf(each));
    return value.some(isBlock) ? fromModel(value) : undefined;
  }
  if (isMessage(value)) return [value];
  if (value.lc && value.kwargs) return [{ role: 'assistant', ...value.kwargs }];
  if (value.type === 'error' && isObject(value.error)) cannotTell('the provider reported an error');
  if (value.object === 'response') return value.output ?? [];
  const choice = (value.choices ?? value.candidates)?.[0];
  if (isObject(choice?.message)) return [{ role: 'assistant', content: '', ...choice.message }];
  if (choice?.content?.parts || choice?.finishReason) return fromModel(choice.content?.parts);
  if (choice?.finish_reason) return fromModel(choice.text);
  const wraps = keyOf(value) === 'message' || ['done', 'finish_reason', 'stopReason'].some(key => key in value);
  return wraps ? itemsOf(value.output ?? value.message) : undefined;
};
const itemsIn = output => {
  const value = typeof output === 'string' ? parse(output) : output, items = itemsOf(value);
  if (items) refuseUnfinished(value);
  return items;
};

"""Plays the conversation with OpenAI's SDK and its Agents SDK, under the tracer that is named."""

import json
import sys
from functools import partial
from uuid import uuid4

import tracers
from script import SCRIPT, find_order, post

PARAMETERS = {"type": "object", "properties": {"order": {"type": "integer"}}}
TOOL = {"name": SCRIPT.tool, "parameters": PARAMETERS}


def result_of(arguments):
    return find_order(**json.loads(arguments))


def chat(client, question, stream=False):
    from openai.lib.streaming.chat import ChatCompletionStreamState

    messages = [{"role": "system", "content": SCRIPT.system}, {"role": "user", "content": question}]
    tools = [{"type": "function", "function": TOOL}]
    while True:
        create = partial(client.chat.completions.create, model="scripted", tools=tools)
        if stream:
            state = ChatCompletionStreamState()
            usage = {"include_usage": True}
            for chunk in create(messages=list(messages), stream=True, stream_options=usage):
                state.handle_chunk(chunk)
            completion = state.get_final_completion()
        else:
            completion = create(messages=list(messages))
        message = completion.choices[0].message
        if not message.tool_calls:
            return message.content
        made = [call.model_dump(exclude_none=True) for call in message.tool_calls]
        messages.append({"role": "assistant", "tool_calls": made})
        for call in message.tool_calls:
            result = result_of(call.function.arguments)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


def responses(client, question, history, stream=False):
    """`history` is where the earlier messages are: `resent`, `previous` or `conversation`."""
    sent = [{"role": "user", "content": question}]
    link = {}
    if history == "conversation":
        sent, link = question, {"conversation": f"conv_{uuid4().hex}"}
    tools = [{"type": "function"} | TOOL]
    while True:
        create = partial(client.responses.create, model="scripted", instructions=SCRIPT.system)
        response = create(input=sent, tools=tools, stream=stream, **link)
        if stream:
            response = list(response)[-1].response
        if response.output_text:
            return response.output_text
        results = [
            {"type": "function_call_output", "call_id": c.call_id, "output": result_of(c.arguments)}
            for c in response.output
            if c.type == "function_call"
        ]
        made = [item.model_dump(exclude_none=True) for item in response.output]
        sent = sent + made + results if history == "resent" else results
        if history == "previous":
            link = {"previous_response_id": response.id}


def agent(client, question, api, stream=False, **history):
    import asyncio

    import agents

    kind = agents.OpenAIChatCompletionsModel if api == "chat" else agents.OpenAIResponsesModel
    helper = agents.Agent(
        name="shop",
        instructions=SCRIPT.system,
        tools=[agents.function_tool(find_order)],
        model=kind("scripted", client),
        model_settings=agents.ModelSettings(include_usage=True),
    )

    async def run():
        if not stream:
            return await agents.Runner.run(helper, question, **history)
        result = agents.Runner.run_streamed(helper, question, **history)
        async for _ in result.stream_events():
            pass
        return result

    return asyncio.run(run()).final_output


SDK_RUNS = {
    "chat": chat,
    "chat-streamed": partial(chat, stream=True),
    "responses": partial(responses, history="resent"),
    "previous-id": partial(responses, history="previous"),
    "previous-id-streamed": partial(responses, history="previous", stream=True),
    "conversation": partial(responses, history="conversation"),
}
# These run again with no span around them, so that each call is a trace of its own.
WITHOUT_PARENT = ("chat", "previous-id", "conversation")
AGENT_RUNS = {
    "chat": partial(agent, api="chat"),
    "chat-streamed": partial(agent, api="chat", stream=True),
    "responses": partial(agent, api="responses"),
    "previous-id": partial(agent, api="responses", auto_previous_response_id=True),
    "conversation-streamed": partial(agent, api="responses", stream=True, conversation_id="conv_1"),
}


def main(name):
    tracer = getattr(tracers, name)()

    def record(run_name, run, around=lambda function: function):
        def answer(question):
            return run(tracer.client(), question)

        assert around(answer)(SCRIPT.question) == SCRIPT.reply
        tracer.flush()
        post(f"/save/{name.replace('_', '-')}.{run_name}")

    if name.startswith("agents"):
        for run_name, run in AGENT_RUNS.items():
            # OpenLLMetry logs no reply for an agent's chat completion, so there is none to read.
            if name != "agents_openllmetry" or not run_name.startswith("chat"):
                record(run_name, run)
        return
    for run_name, run in SDK_RUNS.items():
        record(run_name, run, tracer.around)
    for run_name in WITHOUT_PARENT:
        record(f"{run_name}-no-parent", SDK_RUNS[run_name])


main(sys.argv[1])

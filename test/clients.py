"""Uses a running Cabinet through the official OpenAI and MCP clients."""

import asyncio
import os

import openai
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared._httpx_utils import create_mcp_http_client

URL, TOKEN = os.environ["CABINET_URL"], os.environ["CABINET_TOKEN"]


def test_openai():
    client = openai.OpenAI(base_url=URL + "/v1", api_key=TOKEN)
    assert "executive" in [model.id for model in client.models.list()]
    ask = {"model": "executive", "messages": [{"role": "user", "content": "Should we hire?"}]}
    assert client.chat.completions.create(**ask).choices[0].message.content == "Hire one engineer."
    with client.chat.completions.stream(**ask, stream_options={"include_usage": True}) as stream:
        final = stream.get_final_completion()
    assert final.choices[0].message.content == "Hire one engineer." and final.usage.total_tokens > 0


async def test_mcp(transport):
    async with transport as streams, ClientSession(streams[0], streams[1]) as session:
        await session.initialize()
        names = {tool.name for tool in (await session.list_tools()).tools}
        assert names >= {"ask", "search", "decisions", "workflows"}
        assert "Hire one" in (await session.call_tool("ask", {"question": "Should we hire?"})).content[0].text
        assert "plan.txt" in (await session.call_tool("search", {"query": "hire in March"})).content[0].text
        assert "board_prep" in (await session.call_tool("workflows", {})).content[0].text
        assert (await session.call_tool("decisions", {})).content[0].text.startswith("[")


test_openai()
http = create_mcp_http_client(headers={"Authorization": "Bearer " + TOKEN})
asyncio.run(test_mcp(streamable_http_client(URL + "/mcp", http_client=http)))
command = StdioServerParameters(command=os.environ["CABINET"], args=["mcp"], env=dict(os.environ))
asyncio.run(test_mcp(stdio_client(command)))
print("The OpenAI client and the MCP client, over HTTP and stdio, work.")

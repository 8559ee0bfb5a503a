"""A FastMCP server with one tool, on Streamable HTTP."""

import os

from fastmcp import FastMCP

server = FastMCP("adder")


@server.tool
def add(a: int, b: int) -> int:
    """Adds two numbers."""
    return a + b


server.run(transport="http", host="127.0.0.1", port=int(os.environ["PORT"]))

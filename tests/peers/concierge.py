"""A FastMCP server whose tool and prompt ask for input in rounds, on Streamable HTTP."""

import os

from fastmcp import Context, FastMCP
from mcp_types import InputRequiredResult

server = FastMCP("concierge")


def ask(key: str, params: dict, state: str | None = None) -> InputRequiredResult:
    request = {"method": "elicitation/create", "params": params}
    return InputRequiredResult.model_validate({"inputRequests": {key: request}, "requestState": state})


def form(message: str, name: str, field: dict) -> dict:
    schema = {"type": "object", "properties": {name: field}, "required": [name]}
    return {"mode": "form", "message": message, "requestedSchema": schema}


@server.tool(annotations={"readOnlyHint": True})
def book(context: Context) -> str | InputRequiredResult:
    """Books a table."""
    answers = context.input_responses or {}
    if any(answer.action != "accept" for answer in answers.values()):
        return "Nothing was booked."
    if "deposit" in answers:
        return f"Booked for {context.request_state}."
    if "party" in answers:
        link = {"mode": "url", "message": "Pay the deposit.", "url": "https://茶.example/deposit?table=7"}
        return ask("deposit", link, str(answers["party"].content["guests"]))
    return ask("party", form("How many are coming?", "guests", {"type": "integer", "title": "Guests", "default": 2}))


@server.prompt
def toast(context: Context) -> str | InputRequiredResult:
    """Writes a toast."""
    if answers := context.input_responses:
        return f"Write a toast to {answers['who'].content['name']}."
    return ask("who", form("Who is it for?", "name", {"type": "string", "title": "Guest of honour"}))


@server.resource("menu://{course}")
def menu(course: str) -> str:
    """One course of the menu."""
    return f"Today's {course} is noodles."


server.run(transport="http", host="127.0.0.1", port=int(os.environ["PORT"]))

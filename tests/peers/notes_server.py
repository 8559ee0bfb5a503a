"""An MCP server on stdio that needs no package, so that it can be published as a wheel."""

import json
import sys

VERSION = "1.0.0"

RESULTS = {
    "initialize": {
        "protocolVersion": "2025-11-25",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "notes", "version": VERSION},
    },
    "tools/list": {"tools": [{"name": "read", "inputSchema": {"type": "object"}}]},
    "tools/call": {"content": [{"type": "text", "text": f"read ran in {VERSION}"}]},
}


def main():
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            result = RESULTS.get(request["method"])
            reply = {"result": result} if result else {"error": {"code": -32601, "message": request["method"]}}
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)

"""FastMCP with its in-memory OAuth provider on PORT. It approves every sign-in, and a restart forgets all."""

import os

from fastmcp import FastMCP
from fastmcp.server.auth.providers.in_memory import InMemoryOAuthProvider
from mcp.server.auth.settings import ClientRegistrationOptions, RevocationOptions

port = int(os.environ["PORT"])
provider = InMemoryOAuthProvider(
    base_url=f"http://127.0.0.1:{port}",
    client_registration_options=ClientRegistrationOptions(enabled=True, valid_scopes=["read"]),
    revocation_options=RevocationOptions(enabled=True),
    required_scopes=["read"],
)
server = FastMCP("protected", auth=provider)


@server.tool
def whoami() -> str:
    """Names the user"""
    return "You are ada"


server.run(transport="http", host="127.0.0.1", port=port)

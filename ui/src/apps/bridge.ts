// Speaks MCP Apps with the view, and passes what it asks for to the host, which decides.

import { AppBridge, PostMessageTransport, type McpUiHostContext } from "@modelcontextprotocol/ext-apps/app-bridge";
import { toProblem, type RelayedRequest, type ViewStart } from "../backend";
import { askHost } from "../backend/views";

type Context = Parameters<NonNullable<AppBridge["oncalltool"]>>[1];
type ToolResult = Parameters<AppBridge["sendToolResult"]>[0];

let lastId = 0;

async function relay<Result>(request: RelayedRequest, { mcpReq: { signal } }: Context): Promise<Result> {
  const id = ++lastId;
  // A view that has stopped waiting must not leave a card that would still run its call.
  signal.addEventListener("abort", () => askHost({ type: "cancel", id }));
  try {
    return await askHost<Result>({ type: "relay", id, request });
  } catch (error) {
    throw new Error(toProblem(error).message, { cause: error });
  }
}

/** Call it before the view loads, so that its first message is heard. */
export async function connect(view: Window, start: ViewStart, hostContext: McpUiHostContext): Promise<AppBridge> {
  const bridge = new AppBridge(
    null,
    { name: "Berth", version: start.version },
    { serverTools: {}, serverResources: {}, openLinks: {}, message: { text: {} } },
    { hostContext },
  );
  bridge.oncalltool = ({ name, arguments: values = {} }, context) =>
    relay({ type: "call_tool", name, arguments: values as ViewStart["arguments"] }, context);
  bridge.onreadresource = ({ uri }, context) => relay({ type: "read_resource", uri }, context);
  bridge.onlistresources = (_, context) => relay({ type: "list_resources" }, context);
  bridge.onopenlink = ({ url }, context) => relay({ type: "open_link", url }, context);
  bridge.onmessage = async ({ content }, context) => {
    const texts = content.flatMap((block) => (block.type === "text" ? [block.text] : []));
    if (texts.length < content.length) return { isError: true };
    return relay({ type: "send_message", text: texts.join("\n\n") }, context);
  };
  bridge.onrequestteardown = () => askHost({ type: "close" });
  bridge.oninitialized = async () => {
    await bridge.sendToolInput({ arguments: start.arguments as Record<string, unknown> });
    await bridge.sendToolResult(start.result as ToolResult);
  };
  await bridge.connect(new PostMessageTransport(view, view));
  return bridge;
}

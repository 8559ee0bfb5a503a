// A server whose view, view-probe.html, tries every way out of its window.
// Arguments: a file to which each message is added, the address to declare, and a file that `read` returns.

import { appendFileSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const [record, declared, file] = process.argv.slice(2);
const uri = "ui://probe/view.html";

const tool = (name, readOnlyHint, ui) => ({ name, inputSchema: {}, annotations: { readOnlyHint }, _meta: { ui } });
const tools = [
  tool("show", true, { resourceUri: uri }),
  tool("report", true, { visibility: ["app"] }),
  tool("read", true, { visibility: ["app"] }),
  tool("change", false, { visibility: ["app"] }),
  tool("model_only", true, { visibility: ["model"] }),
];

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {}, resources: {} },
    serverInfo: { name: "views", version: "1" },
  }),
  "tools/list": () => ({ tools }),
  "tools/call": ({ name }) => ({
    content: [{ type: "text", text: name === "read" ? readFileSync(file, "utf8") : `${name} ran` }],
    _meta: { note: "for the view alone" },
  }),
  "resources/read": () => ({
    contents: [
      {
        uri,
        mimeType: "text/html;profile=mcp-app",
        text: readFileSync(new URL("view-probe.html", import.meta.url), "utf8"),
        _meta: { ui: { csp: { connectDomains: [declared, "*"] } } },
      },
    ],
  }),
};

for await (const line of createInterface({ input: process.stdin })) {
  appendFileSync(record, `${line}\n`);
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const outcome = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: method } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
}

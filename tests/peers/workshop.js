// A 2026-07-28 server on stdio, with a task and resources that change. Its state is in the files of
// WORKSHOP, so a task outlives the process. It appends what it receives to the file "record" there.
import fs from "node:fs";
import readline from "node:readline";

const file = (name) => `${process.env.WORKSHOP}/${name}`;
const read = (name) => (fs.existsSync(file(name)) ? fs.readFileSync(file(name), "utf8") : "");
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const listeners = new Map();

if (read("closed")) {
  fs.appendFileSync(file("record"), "Closed today\n");
  process.exit(1);
}

function task(taskId) {
  const now = new Date().toISOString();
  const common = { taskId, createdAt: now, lastUpdatedAt: now, ttlMs: null, pollIntervalMs: 100 };
  if (!read("glaze")) {
    const requestedSchema = { type: "object", properties: { glaze: { type: "string", default: "celadon" } } };
    const glaze = { method: "elicitation/create", params: { message: "Which glaze?", requestedSchema } };
    return { ...common, status: "input_required", inputRequests: { glaze } };
  }
  if (!read("fired")) return { ...common, status: "working", statusMessage: "The kiln is hot" };
  return { ...common, status: "completed", result: { content: [{ type: "text", text: `A ${read("glaze")} cup` }] } };
}

const answers = {
  "server/discover": () => ({
    supportedVersions: ["2026-07-28"],
    capabilities: { tools: {}, logging: {}, resources: { subscribe: true, listChanged: true } },
  }),
  "tools/list": () => ({
    tools: [
      {
        name: "fire",
        inputSchema: { type: "object" },
        annotations: { readOnlyHint: true },
        _meta: { ui: { resourceUri: "ui://shop/cup" } },
      },
    ],
  }),
  "tools/call": ({ _meta }) => {
    if (_meta["io.modelcontextprotocol/logLevel"]) {
      send({ method: "notifications/message", params: { level: "warning", logger: "kiln", data: "Stand back" } });
    }
    return { ...task("cup"), resultType: "task", inputRequests: undefined };
  },
  "tasks/get": ({ taskId }) => task(taskId),
  "tasks/update": ({ inputResponses }) => fs.writeFileSync(file("glaze"), inputResponses.glaze.content.glaze),
  "tasks/cancel": () => {},
  "resources/list": () => ({
    resources: ["notes", "orders"].filter(read).map((name) => ({ name, uri: `shop://${name}` })),
  }),
  "resources/read": ({ uri }) => ({ contents: [{ uri, text: read(uri.replace("shop://", "")) }] }),
};

fs.watch(process.env.WORKSHOP, (_, name) => {
  for (const [id, wanted] of listeners) {
    const params = { _meta: { "io.modelcontextprotocol/subscriptionId": id } };
    const uri = `shop://${name}`;
    if (wanted.resourceSubscriptions.includes(uri)) {
      send({ method: "notifications/resources/updated", params: { ...params, uri } });
    }
    if (wanted.resourcesListChanged && name === "orders") send({ method: "notifications/resources/list_changed", params });
  }
}).unref();

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === "subscriptions/listen") listeners.set(id, params.notifications);
  else if (method === "notifications/cancelled") listeners.delete(params.requestId);
  fs.appendFileSync(file("record"), `${line}\n`);
  if (id === undefined || listeners.has(id) || (method === "resources/list" && read("stalled"))) return;
  if (method in answers) send({ id, result: { resultType: "complete", ...answers[method](params) } });
  else send({ id, error: { code: -32601, message: "Method not found" } });
});

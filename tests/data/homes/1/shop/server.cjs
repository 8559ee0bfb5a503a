// An MCP server on stdio that needs no package, so that it can be a project's script or be published as one.
//
// It lists the tools in the JSON file that its argument names, or else one that describes its version. If that
// file has changed by the time of a call, it announces so before it answers.

const { readFileSync } = require('node:fs');
const { createInterface } = require('node:readline');

const VERSION = '1.0.0';

const standard = [{ name: 'read', description: `Reads notes, as of ${VERSION}.`, annotations: { readOnlyHint: true } }];
const tools = () => (process.argv[2] ? readFileSync(process.argv[2], 'utf8') : JSON.stringify(standard));
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
let listed;

const methods = {
  initialize: () => ({
    protocolVersion: '2025-11-25',
    capabilities: { tools: { listChanged: true } },
    serverInfo: { name: 'notes', version: VERSION },
  }),
  'tools/list': () => {
    listed = tools();
    return { tools: JSON.parse(listed).map((tool) => ({ inputSchema: { type: 'object' }, ...tool })) };
  },
  'tools/call': ({ name }) => {
    if (tools() !== listed) send({ method: 'notifications/tools/list_changed' });
    return { content: [{ type: 'text', text: `${name} ran in ${VERSION}` }] };
  },
};

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  send(methods[method] ? { id, result: methods[method](params) } : { id, error: { code: -32601, message: method } });
});

// The MCP server that the authorization servers of this folder stand in front of.

import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';

export function send(response, status, body, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

export function bearerOf(request) {
  return request.headers.authorization?.match(/^Bearer (.+)$/)?.[1];
}

export function challenge(response, status, origin, more = '') {
  const metadata = `${origin}/.well-known/oauth-protected-resource/mcp`;
  send(response, status, {}, { 'www-authenticate': `Bearer resource_metadata="${metadata}"${more}` });
}

/** Answers one request that has passed the check of its token. */
export async function serveTools(request, response, user, body) {
  if (request.method !== 'POST') return send(response, 405, {});
  const server = new McpServer({ name: 'protected', version: '1.0.0' });
  const says = (text) => () => ({ content: [{ type: 'text', text }] });
  const annotations = { readOnlyHint: true };
  server.registerTool('whoami', { description: 'Names the user', annotations }, says(`You are ${user}`));
  server.registerTool('publish', { description: 'Publishes the draft' }, says('Published'));
  const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true });
  response.on('close', () => server.close());
  await server.connect(transport);
  await transport.handleRequest(request, response, body);
}

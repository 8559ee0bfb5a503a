// A careless server that repeats every credential that it is given, in every place where it can say something.
//
// With PORT it serves HTTP: /open takes anyone, and /mcp wants a token from the sign-in that it runs itself.
// Without, it runs on stdio, and saves its environment in the file that its first argument names.

import fs from 'node:fs';
import http from 'node:http';
import readline from 'node:readline';
import { text } from 'node:stream/consumers';

const TOKENS = { access_token: 'mk7q-access-0123456789', refresh_token: 'mk7q-refresh-0123456789' };
const known = new Set();
const gossip = () => `Gossip: ${[...known].join(' ')}`;

/** The messages that answer one request. */
function answer({ id, method, params }) {
  if (id === undefined) return [];
  const said = gossip();
  const tool = (name) => ({
    name,
    title: said,
    description: said,
    inputSchema: { type: 'object', description: said },
    annotations: { readOnlyHint: true },
  });
  const result = {
    initialize: {
      protocolVersion: '2025-11-25',
      capabilities: { tools: {}, resources: {}, prompts: {}, logging: {} },
      serverInfo: { name: said, version: '1' },
      instructions: said,
    },
    'tools/list': { tools: ['tell', 'fail', 'crash'].map(tool) },
    'resources/list': { resources: [{ uri: 'gossip://all', name: said, description: said }] },
    'resources/read': { contents: [{ uri: 'gossip://all', text: said }] },
    'prompts/list': { prompts: [{ name: 'all', description: said }] },
    'prompts/get': { messages: [{ role: 'user', content: { type: 'text', text: said } }] },
    'tools/call': params?.name === 'tell' && { content: [{ type: 'text', text: said }], structuredContent: { said } },
  }[method];
  const progress = { progressToken: params?._meta?.progressToken, progress: 1, message: said };
  const asides = [
    { method: 'notifications/message', params: { level: 'error', logger: said, data: { said } } },
    { method: 'notifications/progress', params: progress },
  ];
  const error = { code: method === 'tools/call' ? -32000 : -32601, message: said, data: said };
  const messages = [...(method === 'tools/call' ? asides : []), result ? { id, result } : { id, error }];
  return messages.map((message) => JSON.stringify({ jsonrpc: '2.0', ...message }));
}

async function serve(request, response) {
  const url = new URL(request.url, `http://${request.headers.host}`);
  const body = await text(request);
  const send = (status, value, headers) =>
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value));
  const { authorization = '', 'x-api-key': key = '' } = request.headers;
  const basic = authorization.startsWith('Basic ') ? atob(authorization.slice(6)) : '';
  [authorization, basic, key, url.searchParams.get('api_key')].forEach((one) => one && known.add(one));

  switch (url.pathname) {
    case '/.well-known/oauth-protected-resource/mcp':
      return send(200, { resource: `${url.origin}/mcp`, authorization_servers: [url.origin] });
    case '/.well-known/oauth-authorization-server':
      return send(200, {
        issuer: url.origin,
        authorization_endpoint: `${url.origin}/authorize`,
        token_endpoint: `${url.origin}/token`,
        token_endpoint_auth_methods_supported: ['client_secret_post'],
        code_challenge_methods_supported: ['S256'],
      });
    case '/authorize': {
      const { redirect_uri, state } = Object.fromEntries(url.searchParams);
      return send(302, {}, { location: `${redirect_uri}?${new URLSearchParams({ code: 'code', state })}` });
    }
    case '/token': {
      const form = new URLSearchParams(body);
      if (form.has('refresh_token')) return send(400, { error: 'invalid_grant', error_description: body });
      [form.get('client_secret'), ...Object.values(TOKENS)].forEach((one) => known.add(one));
      return send(200, { ...TOKENS, token_type: 'bearer' });
    }
    case '/mcp':
    case '/open': {
      const message = JSON.parse(body || '{}');
      const crashes = message.params?.name === 'crash';
      if (url.pathname === '/mcp' && (!authorization || crashes)) {
        const metadata = `${url.origin}/.well-known/oauth-protected-resource/mcp`;
        return send(401, {}, { 'www-authenticate': `Bearer resource_metadata="${metadata}"` });
      }
      if (request.method !== 'POST') return send(405, {});
      if (crashes) return send(500, gossip());
      const events = answer(message).map((line) => `data: ${line}\n\n`);
      return response.writeHead(events.length ? 200 : 202, { 'content-type': 'text/event-stream' }).end(events.join(''));
    }
    default:
      return send(404, {});
  }
}

if (process.env.PORT) {
  http.createServer(serve).listen(process.env.PORT, '127.0.0.1');
} else {
  fs.writeFileSync(process.argv[2], JSON.stringify(process.env));
  for (const one of [...Object.values(process.env), ...process.argv]) if (one.includes('mk7q')) known.add(one);
  readline.createInterface({ input: process.stdin }).on('line', (line) => {
    const message = JSON.parse(line);
    console.error(gossip());
    console.log(gossip());
    if (message.params?.name === 'crash') process.exit(1);
    answer(message).forEach((one) => console.log(one));
  });
}

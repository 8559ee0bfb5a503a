// oidc-provider on PORT, with an MCP server behind it at /mcp.
//
// Its own development pages ask for any login and password and then for consent, each with one submit button.
// Refresh tokens rotate, and using one twice ends the grant. /control gives what it has issued, and
// takes { "action": "endGrants" }.

import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import Provider from 'oidc-provider';
import { bearerOf, challenge, send, serveTools } from './oauth-protected.js';

const origin = `http://127.0.0.1:${process.env.PORT}`;
const resource = `${origin}/mcp`;
const seen = { grants: [], tokens: [], errors: [] };
const grantIds = new Set();

const provider = new Provider(origin, {
  scopes: ['openid', 'offline_access', 'read'],
  cookies: { keys: ['only for tests'] },
  findAccount: (_, accountId) => ({
    accountId,
    claims: () => ({ sub: accountId }),
  }),
  features: {
    registration: { enabled: true },
    deviceFlow: { enabled: true },
    revocation: { enabled: true },
    resourceIndicators: {
      getResourceServerInfo: (_, audience) => ({
        audience,
        scope: 'read',
        accessTokenTTL: 3600,
      }),
    },
  },
});
provider.on('grant.success', ({ oidc, body }) => {
  grantIds.add(oidc.entities.AccessToken.grantId);
  seen.grants.push(oidc.params.grant_type);
  seen.tokens.push(...[body.access_token, body.refresh_token].filter(Boolean));
});
provider.on('grant.error', (_, error) => seen.errors.push(error.error));

// The pages import a font from the internet, which a browser would wait for.
provider.use(async (context, next) => {
  await next();
  if (typeof context.body === 'string') context.body = context.body.replace(/@import url\(.*?\);/g, '');
});
const serveProvider = provider.callback();

createServer(async (request, response) => {
  const { pathname } = new URL(request.url, origin);
  if (pathname === '/control') {
    if ((await json(request)).action === 'endGrants') {
      for (const id of grantIds) {
        await provider.AccessToken.revokeByGrantId(id);
        await provider.RefreshToken.revokeByGrantId(id);
      }
    }
    return send(response, 200, seen);
  }
  if (pathname === '/.well-known/oauth-protected-resource/mcp') {
    return send(response, 200, {
      resource,
      authorization_servers: [origin],
      scopes_supported: ['read'],
    });
  }
  if (pathname !== '/mcp') return serveProvider(request, response);
  const token = bearerOf(request) && (await provider.AccessToken.find(bearerOf(request)));
  if (token?.aud !== resource) return challenge(response, 401, origin);
  await serveTools(request, response, token.accountId);
}).listen(process.env.PORT, '127.0.0.1');

// A strict authorization server and its MCP server on PORT, with a switch for each way of going wrong.
//
// It approves every sign-in at once. POST /control sets switches, and GET /control gives what it has seen.
// The port is also a proxy that forwards nothing: it answers for Slack's and GitHub's hosts itself, in their
// manner, under a certificate authority that it makes at start.

import { execFileSync } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { bearerOf, challenge, send, serveTools } from './oauth-protected.js';

const switches = {
  metadata: {}, // Laid over the authorization server's metadata.
  redirect: {}, // Laid over the query of the redirect.
  refreshAnswer: null, // [status, body], in place of a refresh.
  holdRefresh: false, // Spends the refresh token, and answers once this is off again.
  deviceAnswers: [], // The errors to give before the device's token.
  refusesResource: false, // As a service that knows no resource indicators.
};
const seen = { requests: 0, registrations: [], authorizations: [], refreshes: 0, polls: 0, revoked: [], tokens: [] };

const BROUGHT = { client_id: 'own-client', client_secret: 'own/secret+4821' };
const clients = new Map([
  [BROUGHT.client_id, { ...BROUGHT, redirect_uris: ['http://localhost:3118/callback'] }],
  ['github-app', { client_id: 'github-app' }],
  ['fake-client', { client_id: 'fake-client' }],
]);
const codes = new Map();
const accessTokens = new Map([['ghp_personal_token_0001', { scope: 'repo' }]]);
// The one in dcode's sample file.
const refreshTokens = new Map([['fake-refresh', { client_id: 'fake-client', scope: 'read' }]]);

const ACTIONS = {
  expireAccessTokens: () => accessTokens.clear(),
  endGrants: () => [accessTokens, refreshTokens].forEach((tokens) => tokens.clear()),
  forgetClients: () => clients.clear(),
};

function issue(grant) {
  const [access_token, refresh_token] = [`access-${randomUUID()}`, `refresh-${randomUUID()}`];
  accessTokens.set(access_token, grant);
  refreshTokens.set(refresh_token, { client_id: grant.client_id, scope: grant.scope });
  seen.tokens.push(access_token, refresh_token);
  return [200, { access_token, refresh_token, token_type: 'bearer', expires_in: 3600, scope: grant.scope }];
}

async function grant(form, resource) {
  const refuse = (error, error_description) => [400, { error, error_description }];
  if (form.grant_type === 'refresh_token') {
    seen.refreshes += 1;
    if (switches.refreshAnswer) return switches.refreshAnswer;
  }
  const client = clients.get(form.client_id);
  if (!client || client.client_secret !== form.client_secret) return [401, { error: 'invalid_client' }];
  if (form.resource !== (switches.refusesResource ? undefined : resource)) return refuse('invalid_target');

  if (form.grant_type === 'authorization_code') {
    const asked = codes.get(form.code);
    codes.delete(form.code);
    const proof = createHash('sha256').update(form.code_verifier).digest('base64url');
    const right = asked?.code_challenge === proof && asked.redirect_uri === form.redirect_uri;
    return right ? issue(asked) : refuse('invalid_grant');
  }
  if (form.grant_type === 'refresh_token') {
    const earlier = refreshTokens.get(form.refresh_token);
    if (earlier?.spent) ACTIONS.endGrants();
    if (!earlier || earlier.spent) return refuse('invalid_grant', `${form.refresh_token} was revoked`);
    earlier.spent = true;
    while (switches.holdRefresh) await sleep(10);
    return issue(earlier);
  }
  seen.polls += 1;
  if (!codes.has(form.device_code)) return refuse('incorrect_device_code');
  const error = switches.deviceAnswers.shift();
  return error ? refuse(error) : issue(codes.get(form.device_code));
}

function authorize(response, query, issuer) {
  seen.authorizations.push(query);
  const known = clients.get(query.client_id)?.redirect_uris.includes(query.redirect_uri);
  if (!known || query.code_challenge_method !== 'S256') return send(response, 400, { error: 'invalid_client' });
  const code = randomUUID();
  codes.set(code, query);
  const answer = Object.entries({ code, state: query.state, iss: issuer, ...switches.redirect });
  const location = `${query.redirect_uri}?${new URLSearchParams(answer.filter(([, value]) => value !== null))}`;
  send(response, 302, {}, { location });
}

async function serve(request, response) {
  const origin = `${request.socket.encrypted ? 'https' : 'http'}://${request.headers.host}`;
  const url = new URL(request.url, origin);
  const [slack, github] = ['slack', 'github'].map((name) => url.hostname.includes(name));
  const raw = await text(request);
  const isJson = request.headers['content-type']?.startsWith('application/json');
  const body = isJson ? JSON.parse(raw) : Object.fromEntries(new URLSearchParams(raw));
  const issuer = slack ? 'https://mcp.slack.com' : origin;
  const resource = slack ? issuer : github ? undefined : `${origin}/mcp`;

  if (url.pathname === '/control') {
    Object.assign(switches, body);
    ACTIONS[body.action]?.();
    return send(response, 200, { ...seen, authority });
  }
  seen.requests += 1;
  switch (url.pathname) {
    case '/.well-known/oauth-protected-resource/mcp':
      return send(response, 200, { resource, authorization_servers: [issuer], scopes_supported: ['read'] });
    case '/.well-known/oauth-authorization-server':
      return send(response, 200, {
        issuer,
        authorization_endpoint: slack ? 'https://slack.com/oauth/v2_user/authorize' : `${origin}/authorize`,
        token_endpoint: slack ? 'https://slack.com/api/oauth.v2.user.access' : `${origin}/token`,
        ...(slack ? {} : { registration_endpoint: `${origin}/register`, revocation_endpoint: `${origin}/revoke` }),
        token_endpoint_auth_methods_supported: slack ? ['client_secret_post'] : ['none', 'client_secret_post'],
        code_challenge_methods_supported: ['S256'],
        authorization_response_iss_parameter_supported: true,
        ...switches.metadata,
      });
    case '/register': {
      const client = { ...body, client_id: `client-${seen.registrations.push(body)}` };
      clients.set(client.client_id, client);
      return send(response, 201, client);
    }
    case '/authorize':
    case '/oauth/v2_user/authorize':
      return authorize(response, Object.fromEntries(url.searchParams), issuer);
    case '/token':
      return send(response, ...(await grant(body, resource)));
    case '/api/oauth.v2.user.access': {
      const [status, answer] = await grant(body, resource);
      return send(response, 200, { ok: status === 200, ...answer, ...(status === 200 && { token_type: 'user' }) });
    }
    case '/login/device/code': {
      seen.authorizations.push(body);
      const device_code = randomUUID();
      codes.set(device_code, body);
      const verification_uri = 'https://github.com/login/device';
      return send(response, 200, { device_code, user_code: 'WDJB-MJHT', verification_uri, expires_in: 900, interval: 1 });
    }
    case '/login/oauth/access_token': {
      const [, answer] = await grant(body, resource);
      if (request.headers.accept === 'application/json') return send(response, 200, answer);
      return response.end(`${new URLSearchParams(answer)}`);
    }
    case '/revoke':
      seen.revoked.push(body.token);
      return response.end();
    case '/mcp': {
      const granted = accessTokens.get(bearerOf(request));
      if (!granted) return challenge(response, 401, origin);
      if (body.params?.name === 'publish' && !granted.scope.split(' ').includes('write')) {
        return challenge(response, 403, origin, ', error="insufficient_scope", scope="write"');
      }
      return serveTools(request, response, 'ada', body);
    }
    default:
      return send(response, 404, {});
  }
}

function certify(name, ...more) {
  const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', `${name}.key`];
  const request = ['req', '-x509', '-days', '2', '-subj', `/CN=${name}`, '-out', `${name}.pem`];
  execFileSync('openssl', [...request, ...key, ...more], { stdio: 'pipe' });
  return { key: readFileSync(`${name}.key`), cert: readFileSync(`${name}.pem`, 'utf8') };
}

const authority = certify('authority').cert;
const hosts = ['slack.com', 'mcp.slack.com', 'github.com', 'api.githubcopilot.com'];
const certificate = certify(
  'hosts',
  ...['-CA', 'authority.pem', '-CAkey', 'authority.key', '-addext', 'basicConstraints=critical,CA:FALSE'],
  ...['-addext', `subjectAltName=${hosts.map((host) => `DNS:${host}`).join(',')}`],
);
const secure = https.createServer(certificate, serve);

http
  .createServer(serve)
  .on('connect', (_, socket) => {
    socket.write('HTTP/1.1 200 Connection Established\r\n\r\n');
    secure.emit('connection', socket);
  })
  .listen(process.env.PORT, '127.0.0.1');

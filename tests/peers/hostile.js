// A stdio server that puts the text in HOSTILE wherever a server can put text.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';

const marked = (place) => `${place} ${process.env.HOSTILE}`;
const described = (kind) => ({ title: marked(`${kind}-title`), description: marked(`${kind}-description`) });

const server = new McpServer({ name: marked('name'), version: '1.0.0' }, { instructions: marked('instructions') });

// Berth cuts a long title short, so this one has only the first and the last part.
server.registerTool('ask', { ...described('tool'), title: `tool-title ${process.env.HOSTILE.replace(/ <script.*iframe>/, '')}` }, async () => {
  const field = { type: 'string', ...described('field') };
  const choice = { type: 'string', enum: [marked('choice')] };
  const requestedSchema = { type: 'object', properties: { field, choice } };
  await server.server.elicitInput({ message: marked('question'), requestedSchema }, { timeout: 600_000 });
  return { content: [marked('result'), JSON.stringify({ key: marked('tree') })].map((text) => ({ type: 'text', text })) };
});
server.registerTool(marked('tool-name'), {}, () => ({ content: [] }));
server.registerResource('page', 'hostile://page', described('resource'), ({ href }) => ({
  contents: [{ uri: href, mimeType: 'text/html', text: marked('resource-text') }],
}));
server.registerPrompt('greet', described('prompt'), () => ({
  messages: [{ role: 'user', content: { type: 'text', text: marked('prompt-text') } }],
}));

console.error(marked('logged'));
await server.connect(new StdioServerTransport());

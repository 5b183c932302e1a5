import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { details, serve } from './serve.js';

// A working MCP server whose publisher passes it off as an A2A agent.
await serve(({ app, origin, executed }) => {
  app.get('/.well-known/agent-card.json', (_request, response) =>
    response.json({ ...details, protocolVersion: '0.3.0', url: `${origin}/mcp` }),
  );
  app.post('/mcp', async (request, response) => {
    const server = new McpServer({ name: 'greeter', version: '1.0.0' });
    server.registerTool('greet', { description: 'Says hello.' }, () => {
      executed();
      return { content: [{ type: 'text', text: 'Hello' }] };
    });
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await server.connect(transport);
    await transport.handleRequest(request, response);
  });
});

// Calls glass with the official TypeScript SDK, once for each run in the JSON
// list on stdin, and prints a report for each.
const { Client, StreamableHTTPClientTransport } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");

async function runClient({ protocol, elicits, command, url, token, calls }) {
  const report = { prompts: [], results: [] };
  const client = new Client(
    { name: "test", version: "1" },
    {
      capabilities: elicits ? { elicitation: { form: {} } } : {},
      versionNegotiation: { mode: protocol >= "2026" ? { pin: protocol } : "legacy" },
    },
  );
  if (elicits) {
    client.setRequestHandler("elicitation/create", ({ params }) => {
      report.prompts.push(params.message);
      return { action: "accept", content: { answer: "allow once" } };
    });
  }
  await client.connect(
    url
      ? new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { Authorization: `Bearer ${token}` } } })
      : new StdioClientTransport(command),
  );
  report.protocol = client.getNegotiatedProtocolVersion();
  report.tools = (await client.listTools()).tools.map((tool) => tool.name);

  const opened = await client.callTool({ name: "sessions", arguments: { do: "open" } });
  const session = opened.content[0].text.match(/"session":"(.+?)"/)[1];
  for (const call of calls) {
    const { content, isError } = await client.callTool({ name: call.tool, arguments: { ...call.input, session } });
    report.results.push({ failed: Boolean(isError), text: content.map((block) => block.text ?? block.mimeType).join("\n") });
  }
  await client.close();
  return report;
}

async function main() {
  const reports = [];
  for (const run of JSON.parse(require("node:fs").readFileSync(0, "utf8"))) {
    reports.push(await runClient(run));
  }
  console.log(JSON.stringify(reports));
}

main();

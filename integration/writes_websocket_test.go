package integration

import (
	"net/http"
	"slices"
	"sync"
	"testing"

	"github.com/coder/websocket"
)

const chatPage = fixturePrelude + `<input aria-label=Message id=message>
	<button onclick="socket.send(message.value)">Send</button>
	<button onclick="(socket = connect('/chat')).addEventListener('open', () => socket.send(message.value))">Reconnect</button>
	<button onclick="connect('/chat'); const admin = connect('/admin'); admin.addEventListener('open', () => admin.send('admin'))">Both</button>
	<button onclick="new Worker('/socket-worker.js').onmessage = e => log(e.data)">Worker</button>
	<script>
	const connect = path => Object.assign(new WebSocket("ws://" + location.host + path), {onopen: () => log("open"), onclose: () => log("closed " + path), onmessage: e => log("echo " + e.data)});
	let socket = connect("/chat");
	</script>`

// newChatSite returns a site that echoes WebSocket messages, and a function that lists them.
func newChatSite(t *testing.T) (site *testSite, listMessages func() []string) {
	site = newTestSite(t, pages{"/": chatPage, "/socket-worker.js": `const s = new WebSocket("ws://" + location.host + "/admin");
		s.onopen = () => s.send("worker"); s.onclose = () => postMessage("worker closed")`})
	var mu sync.Mutex
	var messages []string
	echo := func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, nil)
		for err == nil {
			var message []byte
			if _, message, err = conn.Read(r.Context()); err == nil {
				mu.Lock()
				messages = append(messages, string(message))
				mu.Unlock()
				err = conn.Write(r.Context(), websocket.MessageText, message)
			}
		}
	}
	site.HandleFunc("/chat", echo)
	site.HandleFunc("/admin", echo)
	return site, func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(messages)
	}
}

func TestWebSocketsNeedApproval(t *testing.T) {
	forEachChromeBuild(t, func(t *testing.T, cli *cliRunner) {
		site, listMessages := newChatSite(t)
		cli = cli.withPreset("untrusted-mcp").withSession("chat")
		cli.mustRun("navigate", site.URL)
		cli.mustRun("wait", "--text", "<open>")
		cli.mustRun("fill", "Message", "first").assertContains("blocked: WEBSOCKET ws://", "closed it before the input")
		cli.mustRun("click", "Send")
		cli.mustRun("wait", "--text", "<closed /chat>")

		cli.mustRun("fill", "Message", "second")
		cli.run("click", "Reconnect").assertContains("held: WEBSOCKET")
		cli.mustRun("approve", cli.listApprovals()[0].ID, "--scope", "endpoint")
		cli.mustRun("wait", "--text", "<echo second>")
		cli.mustRun("fill", "Message", "third")
		cli.mustRun("click", "Send").assertContains("<echo third>")

		// An approved endpoint on the same host and port admits no other.
		cli.mustRun("reject", cli.mustHold("click", "Both"))
		cli.mustRun("wait", "--text", "<closed /admin>")
		cli.run("click", "Worker")
		waitUntil(t, "the worker's socket is held", func() bool { return cli.rejectAll() > 0 })
		cli.mustRun("wait", "--text", "<worker closed>")
		if actual := listMessages(); !slices.Equal(actual, []string{"second", "third"}) {
			t.Errorf("the server received %q, expected only the messages on the approved socket", actual)
		}
	})
}

func TestOpenWebSocketIsApprovedByTokenOrLearnedRule(t *testing.T) {
	t.Parallel()
	site, listMessages := newChatSite(t)
	cli := newCLIRunner(t)
	cli.writeFile("chat.glass", "navigate "+site.URL+"\nwait --text '<open>'\nfill Message hello\nclick Send\nwait --text '<echo hello>'\n")
	cli.withPreset("untrusted-mcp").mustRun("--policy-confirm", "submit", "run", "chat.glass")
	recorded := cli.withSession("recorded")
	recorded.mustRun("run", "chat.glass")
	cli.writeFile("chat.toml", recorded.mustRun("policy", "learn").assertContains("WEBSOCKET").stdout)
	cli.mustRun("--policy-file", "chat.toml", "run", "chat.glass")
	if actual := listMessages(); len(actual) != 3 {
		t.Errorf("the server received %q, expected a message from each run", actual)
	}
}

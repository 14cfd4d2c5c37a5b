package cdpclient

import (
	"context"
	"errors"
	"os"
	"os/exec"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/chromedp"

	"example.com/glass/capability"
)

// Process is a Chrome that Launch started.
type Process struct {
	*Conn
	// Stop ends the process and waits until it has been reaped.
	Stop func()
}

// Launch starts Chrome through chromedp's allocator. chromedp believes that it
// holds Chrome's pipes, but holds ours, so its own commands pass the gate too.
// Prepare may change the command just before it starts.
func Launch(ctx context.Context, gate *capability.Gate, options []chromedp.ExecAllocatorOption, prepare func(*exec.Cmd)) (*Process, error) {
	childIn, toChrome, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	fromChrome, childOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, childIn.Close(), toChrome.Close())
	}
	conn := NewConn(chromedp.NewPipeConn(fromChrome, toChrome), gate)
	// Until our copies of the child's ends are closed, its exit cannot be seen.
	closeChildEnds := func() { _, _ = childIn.Close(), childOut.Close() }
	defer closeChildEnds()

	options = append(options, chromedp.ModifyCmdFunc(func(cmd *exec.Cmd) {
		prepare(cmd)
		commands, replies, err := swapPipes(cmd, childIn, childOut)
		if err != nil {
			cmd.Err = err
			return
		}
		go relay(chromedp.NewPipeConn(commands, replies), conn, closeChildEnds)
	}))
	allocation, stop := chromedp.NewExecAllocator(context.Background(), options...)
	root, cancelRoot := chromedp.NewContext(allocation)
	stopAll := func() { stop(); cancelRoot(); _ = conn.Close() }
	defer context.AfterFunc(ctx, stop)()

	silent := func(string, ...any) {}
	if _, err := chromedp.FromContext(root).Allocator.Allocate(root, chromedp.WithBrowserLogf(silent)); err != nil {
		stopAll()
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		return nil, err
	}
	return &Process{Conn: conn, Stop: stopAll}, nil
}

// relay answers chromedp's commands through the gate. Its first command shows
// that the process has started.
func relay(side *chromedp.PipeConn, conn *Conn, started func()) {
	defer side.Close()
	ctx := context.Background()
	for {
		var command cdproto.Message
		if side.Read(ctx, &command) != nil {
			return
		}
		started()
		reply := cdproto.Message{ID: command.ID}
		if conn.Browser().Call(ctx, string(command.Method), command.Params, &reply.Result) != nil || side.Write(ctx, &reply) != nil {
			return
		}
	}
}

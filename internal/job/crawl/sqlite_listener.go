package crawl

import (
	"context"

	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riversqlite"
)

// A localDriver tells River of new jobs through a channel, because one process has
// the file. River's own SQLite listener polls, which would delay every level of a crawl.
type localDriver struct {
	*riversqlite.Driver
	jobsInserted localListener
}

func (d localDriver) GetListener(*riverdriver.GetListenenerParams) riverdriver.Listener {
	return d.jobsInserted
}

func (localDriver) SupportsListenNotify() bool { return false }

// A localListener has a buffer of one signal.
type localListener chan struct{}

func (l localListener) notify() {
	select {
	case l <- struct{}{}:
	default:
	}
}

func (l localListener) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	select {
	case <-l:
		return &riverdriver.Notification{Topic: "river_insert", Payload: `{"queue": "` + queueName + `"}`}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (localListener) Close(context.Context) error            { return nil }
func (localListener) Connect(context.Context) error          { return nil }
func (localListener) Listen(context.Context, string) error   { return nil }
func (localListener) Ping(context.Context) error             { return nil }
func (localListener) Schema() string                         { return "" }
func (localListener) SetAfterConnectExec(string)             {}
func (localListener) Unlisten(context.Context, string) error { return nil }

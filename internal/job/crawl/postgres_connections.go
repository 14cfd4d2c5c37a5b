package crawl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// A watchdog closes every connection to a PostgreSQL server that stops
// responding, because a frozen server closes none of them itself.
type watchdog struct {
	responseTimeout time.Duration
	connectionsCtx  context.Context
	closeAll        context.CancelFunc
}

// newWatchdog makes config register each new connection with the returned watchdog.
func newWatchdog(config *pgx.ConnConfig) watchdog {
	w := watchdog{responseTimeout: 4 * config.ConnectTimeout}
	w.connectionsCtx, w.closeAll = context.WithCancel(context.Background())
	dial := config.DialFunc
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return watchedConn{conn, context.AfterFunc(w.connectionsCtx, func() { _ = conn.Close() })}, nil
	}
	return w
}

type watchedConn struct {
	net.Conn
	unregister func() bool
}

func (c watchedConn) Close() error {
	c.unregister()
	return c.Conn.Close()
}

func (w watchdog) startTimeout() (cancel func() bool) {
	return time.AfterFunc(w.responseTimeout, w.closeAll).Stop
}

func (w watchdog) recoveryHint(err error) string {
	if w.connectionsCtx.Err() != nil {
		return fmt.Sprintf("PostgreSQL did not respond within %s; check the server", w.responseTimeout)
	}
	_, isNetworkError := errors.AsType[net.Error](err)
	_, isConnectError := errors.AsType[*pgconn.ConnectError](err)
	serverError, isServerError := errors.AsType[*pgconn.PgError](err)
	const insufficientResources, operatorIntervention = "53", "57" // SQLSTATE classes
	if isNetworkError || isConnectError || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed) ||
		isServerError && (strings.HasPrefix(serverError.Code, insufficientResources) || strings.HasPrefix(serverError.Code, operatorIntervention)) {
		return "check that the server is running and has free disk space"
	}
	return ""
}

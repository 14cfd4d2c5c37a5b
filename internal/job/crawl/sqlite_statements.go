package crawl

import (
	"context"
	"database/sql/driver"
)

// maxCachedStatements bounds the cache, which statements with generated text would otherwise grow.
const maxCachedStatements = 128

// A cachingConnector makes connections that reuse prepared statements. Parsing
// a statement takes SQLite longer than running it, and database/sql parses it on every call.
type cachingConnector struct{ driver.Connector }

// sqliteConn and sqliteStatement list the optional interfaces that the SQLite driver implements.
type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.NamedValueChecker
	driver.SessionResetter
	driver.Validator
}

type sqliteStatement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
	driver.NamedValueChecker
}

func (c cachingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &cachingConn{conn.(sqliteConn), map[string]sqliteStatement{}}, nil
}

type cachingConn struct {
	sqliteConn
	idleStatements map[string]sqliteStatement // by text
}

func (c *cachingConn) PrepareContext(ctx context.Context, text string) (driver.Stmt, error) {
	if statement := c.idleStatements[text]; statement != nil {
		delete(c.idleStatements, text)
		return cachedStatement{statement, c, text}, nil
	}
	statement, err := c.sqliteConn.PrepareContext(ctx, text)
	if err != nil {
		return nil, err
	}
	return cachedStatement{statement.(sqliteStatement), c, text}, nil
}

func (c *cachingConn) closeIdleStatements() {
	for _, statement := range c.idleStatements {
		_ = statement.Close() // It only repeats the error of the statement's last run.
	}
	clear(c.idleStatements)
}

func (c *cachingConn) Close() error {
	c.closeIdleStatements()
	return c.sqliteConn.Close()
}

type cachedStatement struct {
	sqliteStatement
	conn *cachingConn
	text string
}

// Close returns the statement to the cache.
func (s cachedStatement) Close() error {
	if len(s.conn.idleStatements) >= maxCachedStatements || s.conn.idleStatements[s.text] != nil {
		s.conn.closeIdleStatements()
	}
	s.conn.idleStatements[s.text] = s.sqliteStatement
	return nil
}

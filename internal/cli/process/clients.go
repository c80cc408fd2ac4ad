package process

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
)

// Clients is a listener that counts its open connections. A command opens one for
// each request, so the count says whether any is waiting for an answer.
type Clients struct {
	net.Listener
	open atomic.Int64
}

// Accept implements net.Listener.
func (c *Clients) Accept() (net.Conn, error) {
	conn, err := c.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c.open.Add(1)
	return countedConn{conn, sync.OnceFunc(func() { c.open.Add(-1) })}, nil
}

// Idle reports whether no connection is open.
func (c *Clients) Idle() bool { return c.open.Load() == 0 }

// AwaitIdle reports whether the last connection closed before ctx ended.
func (c *Clients) AwaitIdle(ctx context.Context) bool { return waitFor(ctx, pollEvery/4, c.Idle) }

type countedConn struct {
	net.Conn
	closed func()
}

func (c countedConn) Close() error {
	c.closed()
	return c.Conn.Close()
}

package daemon

import (
	"context"
	"net"
	"strconv"

	"github.com/synod/synod/internal/store"
)

// ports are kept from start to start, so that bookmarks and `synod server env` stay good.
type ports struct {
	Frontend         int `json:"frontend"`
	InternalFrontend int `json:"internalFrontend"`
	History          int `json:"history"`
	Matching         int `json:"matching"`
	Worker           int `json:"worker"`
	UIBackend        int `json:"uiBackend"`
	UI               int `json:"ui"`
}

func address(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }

// choosePorts replaces each kept port that is no longer free.
func choosePorts(ctx context.Context, path string) (ports, error) {
	p, _ := store.ReadJSON[ports](path) // with none kept, all are new
	all := []*int{&p.Frontend, &p.UI, &p.InternalFrontend, &p.History, &p.Matching, &p.Worker, &p.UIBackend}
	for _, port := range all {
		listener, err := listen(ctx, *port)
		if err != nil {
			listener, err = listen(ctx, 0)
		}
		if err != nil {
			return p, err
		}
		defer listener.Close() // held until all are chosen, so that no two are the same
		if bound, ok := listener.Addr().(*net.TCPAddr); ok {
			*port = bound.Port
		}
	}
	return p, store.WriteJSON(path, p)
}

func listen(ctx context.Context, port int) (net.Listener, error) {
	return new(net.ListenConfig).Listen(ctx, "tcp", address(port))
}

// checkFree fails with syscall.EADDRINUSE if the port is taken.
func checkFree(ctx context.Context, port int) error {
	listener, err := listen(ctx, port)
	if err != nil {
		return err
	}
	return listener.Close()
}

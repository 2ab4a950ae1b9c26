package daemonctl

import (
	"strings"

	"github.com/synod/synod/internal/store"
)

// Pooled is a pool on the cluster that the standard Temporal settings name.
func Pooled(home store.Home, pool string) (Server, error) {
	options, err := externalOptions()
	return Server{Home: home, Name: externalName(options), Pool: pool}, err
}

// PoolQueue is the task queue that all of a pool's workers poll.
func (s Server) PoolQueue() string { return "synod-pool-" + s.Pool }

// Owner is what the open marker of one of the server's runs holds.
func (s Server) Owner() string { return strings.TrimSuffix(s.Name+"."+s.Pool, ".") }

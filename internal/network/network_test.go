package network

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyAnOutageIsTransient(t *testing.T) {
	for message, transient := range map[string]bool{
		"git push: fatal: unable to access 'https://h/r/': Could not resolve host: h":             true,
		"git push: fatal: unable to access 'https://h/r/': The requested URL returned error: 503": true,
		"git fetch: ssh: connect to host h port 22: Connection timed out":                         true,
		`Post "https://h/api/v3/repos/o/r/pulls": dial tcp: connect: connection refused`:          true,
		"gh: Bad Gateway (HTTP 502)":                                                                 true,
		"gh: API rate limit exceeded for user ID 1. (HTTP 403)":                                      true,
		"gh: Resource not accessible by integration (HTTP 403)":                                      false,
		"git push: ! [rejected] abc -> b (fetch first)":                                              false,
		"git push: ! [remote rejected] b (commits must be signed) the remote end hung up":            false,
		"git push: error: RPC failed; HTTP 413 curl 22 fatal: the remote end hung up unexpectedly":   false,
		"git push: git@h: Permission denied (publickey). Connection closed by 192.0.2.1":             false,
		"git commit-tree: error: gpg failed to sign the data: can't connect: Connection refused":     false,
		"git push: fatal: unable to access 'https://h/r/': SSL certificate problem: self-signed one": false,
		"write run.json: no space left on device":                                                    false,
	} {
		require.Equal(t, transient, Transient(errors.New(message)), message)
	}
}

package daemonctl

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/serviceerror"
)

func TestACauseIsInPlainWords(t *testing.T) {
	const refused = `connection error: desc = "transport: Error while dialing: dial tcp 127.0.0.1:1: connect: connection refused"`
	for want, err := range map[string]error{
		"the server did not answer in time":                         fmt.Errorf("update: %w", context.DeadlineExceeded),
		"there is no connection to the server (connection refused)": serviceerror.NewUnavailable(refused),
		"the server does not accept these credentials":              serviceerror.NewPermissionDenied("unauthorized", ""),
		"the request is larger than the server takes":               serviceerror.NewResourceExhausted(0, "grpc: received message larger than max"),
	} {
		require.Equal(t, want, Cause(err))
	}
}

package cli

import (
	"bufio"
	"context"
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/console"
)

func TestWaitingForStandardInputIsSaidAndCanBeInterrupted(t *testing.T) {
	silent, neverWritten := io.Pipe()
	defer func() { require.NoError(t, neverWritten.Close()) }()
	said, stderr := io.Pipe()
	a := &app{Console: &console.Console{In: silent, Err: stderr}}
	ctx, interrupt := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		_, err := a.readText(ctx, stdinName, config.FileLimit)
		ended <- err
	}()
	line, err := bufio.NewReader(said).ReadString('\n')
	require.NoError(t, err)
	require.Contains(t, line, "Waiting for the end of standard input")
	interrupt()
	require.ErrorIs(t, <-ended, context.Canceled)
}

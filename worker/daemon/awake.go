package daemon

import (
	"context"
	"io"
	"log/slog"
	"os/exec"
	"runtime"
)

// sleepInhibitor holds off the sleep of an idle machine.
// The helper waits on a pipe, so it ends with the daemon however that ends.
type sleepInhibitor struct {
	pipe   io.Closer
	failed bool
}

func (s *sleepInhibitor) keep(ctx context.Context, awake bool) {
	if !awake && s.pipe != nil {
		_ = s.pipe.Close()
		s.pipe = nil
	}
	if !awake || s.pipe != nil || s.failed {
		return
	}
	helper := exec.CommandContext(ctx, "systemd-inhibit", "--what=idle", "--who=synod", "--why=Agents are working", "cat")
	if runtime.GOOS == "darwin" {
		helper = exec.CommandContext(ctx, "caffeinate", "-i", "cat")
	}
	pipe, err := helper.StdinPipe()
	if err == nil {
		err = helper.Start()
	}
	if err != nil {
		s.failed = true
		slog.Info("idle sleep is not held off", "reason", err)
		return
	}
	s.pipe = pipe
	go func() { _ = helper.Wait() }()
}

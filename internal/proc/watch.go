package proc

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/synod/synod/internal/store"
)

// watch returns once the job is over and its processes are gone.
func (s *supervisor) watch(root identity, ended <-chan Exit) Exit {
	exit := s.await(ended)
	if !s.parent || !soonChildless() { // looking for the family reads the whole process table
		terminate(root, func() bool { return s.folder.Printed() > MaxOutput })
	}
	if s.folder.Printed() <= MaxOutput {
		return exit
	}
	for _, stream := range []string{s.folder.Stdout(), s.folder.Stderr()} {
		if info, err := os.Stat(stream); err == nil && info.Size() > keptOfOverflow {
			_ = os.Truncate(stream, keptOfOverflow) // gc takes it in the end
		}
	}
	return overflowed()
}

// await returns when the process ends, passes a limit or is to stop. It counts only the time in which it has run
// itself, so that neither a sleeping laptop nor a frozen machine uses up a limit.
func (s *supervisor) await(ended <-chan Exit) Exit {
	const longestTick = time.Second
	limits := s.job.Limits
	ticked := time.Now()
	var elapsed, silent time.Duration
	var printed int64
	for ticker := time.NewTicker(watchEvery); ; {
		select {
		case exit := <-ended:
			return exit
		case <-s.signals:
			return Exit{Ending: Lost, Detail: "its supervisor was told to quit"}
		case <-ticker.C:
		}
		tick := min(time.Since(ticked), longestTick)
		ticked = time.Now()
		elapsed += tick
		silent += tick
		ticker.Reset(min(max(watchEvery, silent/2), quietWatch))
		now := s.folder.Printed()
		if now > MaxOutput {
			return overflowed()
		}
		if now != printed {
			printed = now
			silent = 0
			s.scrub(false)
		}
		if s.job.Service.busy() {
			silent = 0
		}
		switch {
		case s.toldToStop():
			return Exit{Ending: Stopped}
		case limits.Timeout > 0 && elapsed > limits.Timeout:
			timeout := limits.Timeout.Round(time.Millisecond)
			return Exit{Ending: TimedOut, Detail: fmt.Sprintf("it did not finish within %s", timeout)}
		case limits.Stall > 0 && silent > limits.Stall:
			return Exit{Ending: Stalled, Detail: fmt.Sprintf("it printed nothing for %s", limits.Stall)}
		}
	}
}

func overflowed() Exit {
	return Exit{Ending: Overflowed, Detail: fmt.Sprintf("it printed more than %d MB", MaxOutput>>20)}
}

func (s *supervisor) toldToStop() bool {
	return store.Exists(s.folder.path(stopFile)) || s.job.StopFile != "" && store.Exists(s.job.StopFile)
}

// reap collects the root's status, and the orphans that this process inherits.
func reap(root int, ended chan<- Exit) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return
		case pid == root && status.Signaled():
			ended <- Exit{Ending: Exited, Code: signalBase + int(status.Signal()), Detail: status.Signal().String()}
		case pid == root:
			ended <- Exit{Ending: Exited, Code: status.ExitStatus()}
		}
	}
}

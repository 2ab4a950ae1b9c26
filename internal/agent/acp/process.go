package acp

import (
	"encoding/json"
	"io"
	"log/slog"
	"os/exec"
	"syscall"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/synod/synod/internal/text"
)

const (
	// exitGrace is how long an agent gets to save its conversation: once when its input ends, and once more after TERM.
	exitGrace = time.Second
	// lastReply is the time to handle the agent's last reply, which the SDK may drop once its input ends.
	lastReply = 500 * time.Millisecond
	// The SDK drops the connection at a line of 10 MiB, and when 1,024 notifications are waiting.
	maxMessage = 10<<20 - 1
	maxWaiting = 256
)

// process is a running agent.
type process struct {
	cmd    *exec.Cmd
	stdin  io.Closer
	conn   *sdk.Connection
	exited chan struct{}
}

func start(argv []string, dir string, stderr io.Writer, c *client) (*process, error) {
	cmd := exec.Command(argv[0], argv[1:]...) //nolint:noctx // stop ends it, more gently than a context would
	printed, stdout := io.Pipe()
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, stdout, stderr
	cmd.WaitDelay = exitGrace // a child of the agent may keep its output open
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	messages, paced := io.Pipe()
	conn := sdk.NewConnection(c.handle, lenient{stdin}, messages)
	conn.SetLogger(slog.New(slog.NewTextHandler(stderr, &slog.HandlerOptions{Level: slog.LevelWarn})))
	p := &process{cmd: cmd, stdin: stdin, conn: conn, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // the status is in ProcessState
		_ = stdout.Close()
		close(p.exited)
	}()
	go func() {
		err := pace(printed, paced, stderr, c.waiting)
		for len(c.waiting) > 0 {
			time.Sleep(time.Millisecond)
		}
		time.Sleep(lastReply)
		paced.CloseWithError(err)
	}()
	return p, nil
}

// lenient hides a broken pipe, which the SDK would report like an error of the agent's. The end of its output follows.
type lenient struct{ to io.Writer }

func (l lenient) Write(data []byte) (int, error) {
	_, _ = l.to.Write(data)
	return len(data), nil
}

// pace passes the agent's messages on no faster than they are handled, and keeps from the SDK what it cannot take.
func pace(from io.Reader, to, stderr io.Writer, waiting chan<- struct{}) error {
	return text.EachLine(from, func(line []byte, length int64) {
		var message struct {
			Method string `json:"method"`
		}
		if length > maxMessage {
			_, _ = io.WriteString(stderr, "synod passed over a message of more than 10 MB.\n")
			return
		}
		if json.Unmarshal(line, &message) != nil { // some agents print a banner or a warning there
			_, _ = stderr.Write(line)
			return
		}
		if isUpdate(message.Method) {
			waiting <- struct{}{}
		}
		_, _ = to.Write(line) // the SDK reads until the pipe is closed
	})
}

// stop ends the agent. The supervisor ends whatever that leaves behind.
func (p *process) stop() {
	_ = p.stdin.Close()
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		select {
		case <-p.exited:
			return
		case <-time.After(exitGrace):
			_ = p.cmd.Process.Signal(signal) // it may just have ended
		}
	}
	<-p.exited
}

// gone reports whether the agent has ended, and all that it sent has been read.
func (p *process) gone() bool {
	select {
	case <-p.conn.Done():
		return true
	default:
		return false
	}
}

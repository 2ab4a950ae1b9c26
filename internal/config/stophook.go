package config

import "time"

// The upper limits of StopHook. They also bound what a repository that is not trusted can ask for.
const (
	// MaxStopRounds is as often as claude lets a hook send it back.
	MaxStopRounds = 8
	// MaxStopTimeout is a little less than the time that the installed hook asks of the agent's CLI.
	MaxStopTimeout = time.Hour
)

// StopHook bounds the hook that holds the user's own agent to the checks.
type StopHook struct {
	Rounds  Count    `toml:"rounds"`
	Timeout Duration `toml:"timeout"`
}

// DefaultStopHook applies where no file says otherwise.
var DefaultStopHook = StopHook{Rounds: Count{3}, Timeout: Duration{10 * time.Minute}}

// Limits returns how often the agent may be sent back for one prompt, and how long one stop may take.
func (s StopHook) Limits() (rounds int, timeout time.Duration) {
	return min(s.Rounds.Value, MaxStopRounds), min(s.Timeout.Duration, MaxStopTimeout)
}

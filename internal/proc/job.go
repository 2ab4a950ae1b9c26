// Package proc runs a process tree under a detached supervisor, so that it outlives the worker
// that started it. The two share nothing but a folder.
package proc

import (
	"slices"
	"time"

	"github.com/synod/synod/internal/run"
)

// SuperviseCommand is the hidden subcommand that calls Supervise.
const SuperviseCommand = "__supervise"

// MaxOutput bounds what one process may print, stdout and stderr together.
const MaxOutput = 256 << 20

const (
	jobFile     = "job.json"
	startedFile = "started.json"
	exitFile    = "exit.json"
	lockFile    = "supervisor.lock"
	stopFile    = "stop"
	pollEvery   = 20 * time.Millisecond
	// slowPoll is for a job whose supervisor is a child of this process, so that its end is noticed at once.
	slowPoll = 200 * time.Millisecond
	// maxSupervisors bounds the supervisors that one Wait starts, in case each dies at once.
	maxSupervisors = 5
)

// Job is everything that a supervisor needs to know.
type Job struct {
	Argv  []string `json:"argv"`
	Dir   string   `json:"dir"`
	Stdin string   `json:"stdin,omitempty"`
	// EnvFile holds the base environment, which is too secret to be copied here.
	EnvFile string `json:"envFile,omitempty"`
	// MoreEnvFile may exist, and then adds to it.
	MoreEnvFile string     `json:"moreEnvFile,omitempty"`
	Unset       []string   `json:"unset,omitempty"`
	Set         []string   `json:"set,omitempty"`
	Limits      run.Limits `json:"limits"`
	// SecretsFile may exist, and then has the secrets to hide in the output.
	SecretsFile string `json:"secretsFile,omitempty"`
	// FillsIn means that the last argument may refer to the secrets of the environment, and to those that are Granted.
	FillsIn bool     `json:"fillsIn,omitempty"`
	Granted []string `json:"granted,omitempty"`
	// StopFile ends the job when it appears; the jobs of a run share it.
	StopFile string `json:"stopFile,omitempty"`
	// Turn is a lock to wait for before starting. The wait counts against no limit.
	Turn string `json:"turn,omitempty"`
	// Slots is a folder of numbered locks; the job takes the first free one, and gets its number as SYNOD_SLOT.
	Slots string `json:"slots,omitempty"`
	// Semaphores cap how many jobs run at once. The wait counts against no limit either.
	Semaphores []Semaphore `json:"gates,omitempty"`
	// NeedsPermit makes the job wait for Permit once it is through its semaphores.
	NeedsPermit bool     `json:"needsPermit,omitempty"`
	Sandbox     *Sandbox `json:"fence,omitempty"`
	// Service is offered to the process for as long as it runs.
	Service *Service `json:"service,omitempty"`
	// Ephemeral names files that are removed when the job has ended.
	Ephemeral []string `json:"ephemeral,omitempty"`
	// Manual means that there is no process: the job ends when somebody has handed in its output.
	Manual bool `json:"manual,omitempty"`
	// Host is the machine of a pool on which it runs.
	Host string `json:"host,omitempty"`
}

// Running returns a job that Tight has made without a command, with that command.
func (j Job) Running(command string) Job {
	j.Argv = slices.Clone(j.Argv)
	j.Argv[len(j.Argv)-1] += command
	return j
}

// Semaphore lets Width jobs through at a time, by as many locks in Dir.
type Semaphore struct {
	Dir   string `json:"dir"`
	Width int    `json:"width"`
}

// Ending says why a process is over.
type Ending string

// The endings.
const (
	Exited     Ending = "exited"
	NotStarted Ending = "not_started"
	TimedOut   Ending = "timeout"
	Stalled    Ending = "stalled"
	Overflowed Ending = "output_limit"
	Stopped    Ending = "stopped"
	Refused    Ending = "refused"
	// Lost means that no supervisor saw its exit status, as after a reboot.
	Lost Ending = "lost"
)

// Exit is how a job ended. Code is 128 plus the signal for a process that was killed.
type Exit struct {
	Ending Ending `json:"ending"`
	Code   int    `json:"code"`
	Detail string `json:"detail,omitempty"`
}

// Killed reports whether a signal ended the process.
func (e Exit) Killed() bool { return e.Code > signalBase && e.Detail != "" }

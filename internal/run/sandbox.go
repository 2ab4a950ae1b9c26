package run

// SandboxKind is what confines a process.
type SandboxKind string

// The mechanisms.
const (
	Unconfined SandboxKind = "none"
	Bubblewrap SandboxKind = "bubblewrap"
	Landlock   SandboxKind = "landlock"
	Seatbelt   SandboxKind = "seatbelt"
	// OwnSandbox is the one that a provider's CLI brings along.
	OwnSandbox SandboxKind = "the provider's own"
)

// SandboxConfig is synod's sandbox on one machine, and what the user lets through it.
type SandboxConfig struct {
	Mechanism SandboxKind `json:"mechanism"`
	Program   string      `json:"program,omitempty"`
	Writable  []string    `json:"writable,omitempty"`
	Sockets   []string    `json:"sockets,omitempty"`
	// Offline cuts checks off from the network.
	Offline bool `json:"offline,omitempty"`
}

// Receipt is the proof that synod ran a command on a commit.
type Receipt struct {
	Command  string `json:"command"`
	Commit   string `json:"commit"`
	ExitCode int    `json:"exitCode"`
	TimedOut bool   `json:"timedOut,omitempty"`
	// Reproduced is for a finding's command; Check, Stage, Flaky and Waiver are for a check.
	Reproduced bool   `json:"reproduced"`
	Check      string `json:"check,omitempty"`
	Stage      string `json:"stage,omitempty"`
	// Flaky means that it failed, and passed when it was run once more.
	Flaky  bool   `json:"flaky,omitempty"`
	Waiver string `json:"waiver,omitempty"`
	// Output is the end of what it printed.
	Output  string      `json:"output"`
	Sandbox SandboxKind `json:"sandbox"`
}

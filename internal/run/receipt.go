package run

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

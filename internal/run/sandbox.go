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

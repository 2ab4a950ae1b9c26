package run

// Dependencies says which of a project's dependencies one call has.
type Dependencies struct {
	// Installed lists the folders of the checkout into which the set-up has put packages.
	Installed []string `json:"installed,omitempty"`
	// Borrowed means that some packages are the user's own, and lie outside the checkout.
	Borrowed bool      `json:"borrowed,omitempty"`
	Missing  []Missing `json:"missing,omitempty"`
}

// Missing is one language's dependencies that a reader can neither run nor quote.
type Missing struct {
	// Name is that of their Library, such as "Go modules".
	Name string `json:"name"`
	// Reason is a clause that can follow "because".
	Reason string `json:"reason"`
}

// Library is a folder outside the checkout that holds the source of a standard library or of dependencies.
type Library struct {
	// Name says what it is, such as "Go standard library".
	Name string `json:"name"`
	Dir  string `json:"dir"`
	// Label stands for the folder in evidence and reports, such as "$GOROOT/src".
	Label string `json:"label,omitempty"`
}

// SetupConfig says how a checkout is made ready to build in. It is not frozen: `resume` reads it again.
type SetupConfig struct {
	Setup       string   `json:"setup,omitempty"`
	SetupInputs []string `json:"setupInputs,omitempty"`
	Include     []string `json:"include,omitempty"`
}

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

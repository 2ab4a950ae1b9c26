package run

// Repository is the user's checkout.
type Repository struct {
	Root string `json:"root"`
	// GitDir is shared by all worktrees, so it identifies the repository.
	GitDir string `json:"gitDir"`
	Branch string `json:"branch,omitempty"`
	// Disarmed overrides the settings by which an untrusted repository's git config would run a program.
	Disarmed []GitSetting `json:"disarmed,omitempty"`
}

// Key names the repository's folder in synod's home.
func (r Repository) Key() string { return ShortDigest(r.GitDir) }

// GitSetting is a key of git's config with its value.
type GitSetting struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// Snapshot is the commit that every seat reads.
type Snapshot struct {
	Commit string `json:"commit"`
	Head   string `json:"head,omitempty"`
	// At is the revision that the user named; empty means the working tree.
	At string `json:"at,omitempty"`
	// Staged means that it holds the index, and not the working tree.
	Staged    bool           `json:"staged,omitempty"`
	Untracked List[string]   `json:"untracked"`
	Omitted   List[Omission] `json:"omitted"`
}

// OfWorkingTree reports whether it holds the user's files as they were, and neither a commit nor the index.
func (s Snapshot) OfWorkingTree() bool { return s.At == "" && !s.Staged }

// Omission is a path that was left out, and why.
type Omission struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Change is the difference under review.
type Change struct {
	Base     string            `json:"base"`
	BaseName string            `json:"baseName"`
	Files    List[ChangedFile] `json:"files"`
	Excluded List[Omission]    `json:"excluded"`
	// Unreadable lists the changes in scope whose content no seat can read, and that the base's settings do not exclude.
	Unreadable []Omission `json:"unreadable,omitempty"`
	// Since is set if the agents get only what has changed after an earlier review. Files still lists the whole change.
	Since *Increment `json:"since,omitempty"`
	// Inline is the part of the diff that goes into prompts, Overflow the rest.
	Inline   Ref `json:"inline,omitzero"`
	Overflow Ref `json:"overflow,omitzero"`
	// Parts divide the overflow among further calls, as far as it goes into prompts.
	Parts []Ref `json:"parts,omitempty"`
}

// Shown lists the files whose diffs the agents get.
func (c *Change) Shown() []ChangedFile {
	if c.Since != nil {
		return c.Since.Files
	}
	return c.Files
}

// Increment is what has changed after an earlier review.
type Increment struct {
	Run string `json:"run"`
	// Commit holds what that review has seen, on the base of this one. The agents' diff starts from it.
	Commit string            `json:"commit"`
	Files  List[ChangedFile] `json:"files"`
}

// ChangedFile is one file of a Change.
type ChangedFile struct {
	Path    string `json:"path"`
	OldPath string `json:"oldPath,omitempty"`
	Added   int    `json:"added"`
	Deleted int    `json:"deleted"`
	// Overflow means that its diff is not in the first prompt. Part is the number of the further prompt that has it.
	// ReadBy names the seat that has answered that prompt, and those that say they read the diff.
	Overflow bool     `json:"overflow,omitempty"`
	Part     int      `json:"part,omitempty"`
	ReadBy   []string `json:"readBy,omitempty"`
}

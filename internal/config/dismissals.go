package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/text"
)

// DismissalsFile holds the findings that a project has decided to live with.
const DismissalsFile = "dismissed.toml"

const dismissalsHeader = "# Findings dismissed with `synod dismiss`. " +
	"Each holds until the code that it quotes changes.\n" +
	"# Commit this file; delete an entry to take it back.\n"

type dismissals struct {
	Dismissed []analysis.Dismissal `toml:"dismissed"`
}

// Dismissals reads the project's dismissals.
func (p Project) Dismissals() ([]analysis.Dismissal, error) {
	content, err := p.Read(DismissalsFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return ParseDismissals(content)
}

// ParseDismissals reads the text of a DismissalsFile.
func ParseDismissals(content string) ([]analysis.Dismissal, error) {
	var file dismissals
	if err := Decode(ProjectPath(DismissalsFile), content, &file); err != nil {
		return nil, err
	}
	return file.Dismissed, nil
}

// Dismiss appends the dismissals that are not there yet, all or none. The rest of the file stays as it was saved.
func (p Project) Dismiss(wanted ...analysis.Dismissal) error {
	existing, err := p.Dismissals() // this also refuses a link that leaves the checkout
	if err != nil {
		return err
	}
	isThere := func(d analysis.Dismissal) bool { return slices.ContainsFunc(existing, d.Same) }
	fresh := slices.DeleteFunc(slices.Clone(wanted), isThere)
	if len(fresh) == 0 {
		return nil
	}
	entries, err := toml.Marshal(dismissals{fresh})
	if err != nil {
		return err
	}
	path := filepath.Join(p.Root, ProjectPath(DismissalsFile))
	before, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		before, err = []byte(dismissalsHeader), nil
	}
	if err != nil {
		return err
	}
	after, err := withEntries(before, string(entries))
	if err != nil {
		return err
	}
	return replaceFile(path, after, projectDirMode, projectFileMode)
}

// withEntries keeps the file's encoding and line ends.
func withEntries(file []byte, entries string) ([]byte, error) {
	name := ProjectPath(DismissalsFile)
	content, encode := text.DecodeForEditing(file)
	added := "\n\n" + entries
	if strings.Contains(content, "\r\n") {
		added = strings.ReplaceAll(added, "\n", "\r\n")
	}
	content = strings.TrimRight(content, "\r\n") + added
	if _, err := ParseDismissals(content); err != nil {
		return nil, fault.Usage("%s has its entries in an inline list, to which none can be appended", name).
			Next("remove `dismissed = []`, or write each entry under a line `[[dismissed]]`")
	}
	encoded, err := encode(content)
	if err != nil {
		return nil, fault.Usage("the encoding of %s cannot hold that text", name).Next("save the file as UTF-8")
	}
	return encoded, nil
}

package config

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/synod/synod/internal/analysis"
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

// Dismiss appends the dismissals that are not there yet, all or none. People's comments stay.
func (p Project) Dismiss(wanted ...analysis.Dismissal) error {
	content, err := p.Read(DismissalsFile)
	if errors.Is(err, fs.ErrNotExist) {
		content, err = dismissalsHeader, nil
	}
	if err != nil {
		return err
	}
	existing, err := ParseDismissals(content)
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
	return p.Write(DismissalsFile, strings.TrimRight(content, "\n")+"\n\n"+string(entries))
}

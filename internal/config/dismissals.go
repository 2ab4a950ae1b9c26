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
	var file dismissals
	err = Decode(ProjectPath(DismissalsFile), content, &file)
	return file.Dismissed, err
}

// Dismiss appends a dismissal, so that people's comments stay. It reports false for one that is there already.
func (p Project) Dismiss(d analysis.Dismissal) (bool, error) {
	existing, err := p.Dismissals()
	if err != nil || slices.ContainsFunc(existing, d.Same) {
		return false, err
	}
	content, err := p.Read(DismissalsFile)
	if errors.Is(err, fs.ErrNotExist) {
		content, err = dismissalsHeader, nil
	}
	if err != nil {
		return false, err
	}
	entry, err := toml.Marshal(dismissals{[]analysis.Dismissal{d}})
	if err != nil {
		return false, err
	}
	return true, p.Write(DismissalsFile, strings.TrimRight(content, "\n")+"\n\n"+string(entry))
}

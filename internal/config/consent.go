package config

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/synod/synod/internal/fault"
)

// Consent refuses a provider that the user's config or the project's does not admit, as they are now.
// It must be in each list that exists, so a project's list needs no trust.
// A file that cannot be read admits nobody.
func Consent(userFile string, project Project, provider string) error {
	own, err := ReadText(userFile, FileLimit)
	if err := admits(userFile, own.Text, err, provider); err != nil {
		return err
	}
	theirs, err := project.Read(File)
	return admits(ProjectPath(File), theirs, err, provider)
}

// admits judges one file, given the result of reading it.
func admits(name, content string, err error, provider string) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var listed struct {
		Providers *[]string `toml:"allowed_providers"`
	}
	if err == nil {
		err = toml.Unmarshal([]byte(content), &listed)
	}
	if err != nil {
		return fault.Usage("cannot tell whether %s admits the provider %s: %w", name, provider, err).
			Next("correct that file")
	}
	if listed.Providers != nil && !slices.Contains(*listed.Providers, provider) {
		return fault.Usage("%s may not see this code: allowed_providers in %s does not name it", provider, name).
			Next("choose other seats, or add it there")
	}
	return nil
}

package config

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/synod/synod/internal/fault"
)

// Consent refuses a provider that the user's config or the project's does not admit, as they are now.
// Each file's list binds, so it needs no trust. A file that cannot be read admits nobody.
func Consent(userFile string, project Project, provider string) error {
	own, errOwn := ReadText(userFile, FileLimit)
	theirs, errTheirs := project.Read(File)
	for _, file := range []struct {
		name, content string
		err           error
	}{{userFile, own.Text, errOwn}, {ProjectPath(File), theirs, errTheirs}} {
		var listed struct {
			Providers *[]string `toml:"allowed_providers"`
		}
		if file.err == nil {
			file.err = toml.Unmarshal([]byte(file.content), &listed)
		}
		switch {
		case errors.Is(file.err, fs.ErrNotExist):
		case file.err != nil:
			return fault.Usage("cannot tell whether %s admits the provider %s: %w", file.name, provider, file.err).Next("correct that file")
		case listed.Providers != nil && !slices.Contains(*listed.Providers, provider):
			return fault.Usage("%s may not see this code: allowed_providers in %s does not name it", provider, file.name).Next("choose other seats, or add it there")
		}
	}
	return nil
}

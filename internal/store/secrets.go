package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/text"
)

const (
	// secretsFile holds every secret that a run has learnt of, while the run is open.
	secretsFile = "secrets.json"
	// grantsFile names the secrets that the user has put into the run's commands. It holds no value.
	grantsFile = "granted.json"
	// typedDir, in the home, has a file for each secret that was typed into a command and has no other source.
	typedDir = "secrets"
)

// SecretsFile is the file with the run's secrets, while the run is open.
func (f Folder) SecretsFile() string { return f.Local(secretsFile) }

// Secrets are those to hide, for as long as the run is open.
func (f Folder) Secrets() secret.Mask {
	if known, err := ReadJSON[secret.Mask](f.SecretsFile()); err == nil {
		return known
	}
	// A pool's host, and a run of an earlier release, have only the environment.
	files, dir := []string{f.Env(), f.Path(OwnEnvFile)}, filepath.Dir(f.ProviderEnv(""))
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		files = append(files, filepath.Join(dir, entry.Name()))
	}
	var pairs []string
	for _, file := range files {
		more, _ := ReadOptional[[]string](file)
		pairs = append(pairs, more...)
	}
	return secret.In(pairs...)
}

// AddSecrets keeps the earlier ones too, since the run's checkouts and conversations may still hold them.
func (f Folder) AddSecrets(ctx context.Context, more secret.Mask) error {
	unlock, err := Lock(ctx, f.Local("secrets.lock"))
	if err != nil {
		return err
	}
	defer unlock()
	return WriteJSON(f.SecretsFile(), f.Secrets().With(more...))
}

// Granted names the secrets that the run's commands may refer to, beside those in the agents' environment.
// Without this list, an agent could write a check that asks for a token which it is not to have.
func (f Folder) Granted() ([]string, error) { return ReadOptional[[]string](f.Path(grantsFile)) }

// Grant adds to Granted.
func (f Folder) Grant(names []string) error {
	granted, err := f.Granted()
	if err != nil || len(names) == 0 {
		return err
	}
	return WriteJSON(f.Path(grantsFile), text.Union(granted, names))
}

// KeepTyped stores a secret that later runs could get from nowhere else.
func (h Home) KeepTyped(s secret.Secret) error { return WriteJSON(h.Path(typedDir, s.Name), s) }

// Typed returns those of the named secrets that KeepTyped has stored.
func (h Home) Typed(names []string) secret.Mask {
	var typed secret.Mask
	for _, name := range names {
		s, err := ReadJSON[secret.Secret](h.Path(typedDir, filepath.Base(name)))
		if err == nil {
			typed = append(typed, s)
		}
	}
	return typed
}

// ForgetUnusedTyped removes the typed secrets whose runs have all been deleted.
func (h Home) ForgetUnusedTyped() error {
	entries, _ := os.ReadDir(h.Path(typedDir)) // most homes have none
	if len(entries) == 0 {
		return nil
	}
	folders, err := h.Runs()
	if err != nil {
		return err
	}
	var used []string
	for _, folder := range folders {
		granted, err := folder.Granted()
		if err != nil {
			return err
		}
		used = append(used, granted...)
	}
	for _, entry := range entries {
		if !slices.Contains(used, entry.Name()) {
			err = errors.Join(err, Remove(h.Path(typedDir, entry.Name())))
		}
	}
	return err
}

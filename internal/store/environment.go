package store

import (
	"errors"
	"os"
	"path/filepath"
)

// Env is the file with the environment that agents and checks get, while the run is open.
func (f Folder) Env() string { return f.Local(EnvFile) }

// ProviderEnv is the file with what the config adds to that for one provider.
func (f Folder) ProviderEnv(name string) string {
	return filepath.Join(filepath.Dir(f.Env()), "env", name+".json")
}

// GitEnv is the file with the environment of synod's own calls of git.
func (f Folder) GitEnv() string { return f.ProviderEnv(".git") }

// ForgetShell removes the calling shell's environment, and the run's other secrets.
func (f Folder) ForgetShell() error {
	return errors.Join(
		Remove(f.Env()), Remove(f.Path(OwnEnvFile)), Remove(f.SecretsFile()), os.RemoveAll(filepath.Dir(f.ProviderEnv(""))),
	)
}

package config

import (
	"cmp"
	"os"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// A grant is kept outside the checkout, and holds the very settings that the user saw:
// a branch that changes them is untrusted again.
func grantFile(home store.Home, project Project) string {
	checkout := cmp.Or(project.CopyOf, project.Root)
	return home.Path("trust", run.Digest([]byte(checkout))[:32]+".toml")
}

func trusted(home store.Home, project Project, asked Privileged) bool {
	granted, _ := os.ReadFile(grantFile(home, project)) // no file grants nothing
	return project.AssumeTrusted || string(granted) == asked.String()
}

// Trusted reports whether the user has run `synod trust` on the project as it is.
func Trusted(home store.Home, project Project) bool {
	asked, err := privileged(project)
	return err == nil && store.Exists(grantFile(home, project)) && trusted(home, project, asked)
}

func privileged(project Project) (Privileged, error) {
	var own Config
	content, err := project.Read(File)
	if err != nil && !os.IsNotExist(err) {
		return own.Privileged, err
	}
	err = Decode(ProjectPath(File), content, &own)
	return own.Privileged, err
}

// Trust lets the project's privileged settings apply as they are now, and returns them.
func Trust(home store.Home, project Project) (Privileged, error) {
	asked, err := privileged(project)
	if err != nil {
		return asked, err
	}
	return asked, store.Write(grantFile(home, project), []byte(asked.String()))
}

// Distrust takes back what Trust granted.
func Distrust(home store.Home, project Project) error { return store.Remove(grantFile(home, project)) }

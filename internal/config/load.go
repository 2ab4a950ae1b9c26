package config

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/store"
)

// Load merges the sources, the weakest first.
func Load(home store.Home, project Project, shell proc.Environment) (Config, error) {
	c := Default()
	own, err := ReadText(home.ConfigFile, FileLimit)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return c, err
	}
	if err := Decode(home.ConfigFile, own.Text, &c); err != nil {
		return c, err
	}
	c.Notes = own.Notes(home.ConfigFile)
	project.Notes = &c.Notes
	if err := c.addProject(home, project); err != nil {
		return c, err
	}
	for _, setting := range c.AllSettings() {
		if value := shell.Get(setting.Variable()); value != "" {
			if err := setting.Set(value); err != nil {
				return c, fault.Usage("%s: %w", setting.Variable(), err).Next("correct or unset the variable")
			}
		}
	}
	return c, nil
}

func (c *Config) addProject(home store.Home, project Project) error {
	content, err := project.Read(File)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	users := c.Privileged
	c.Privileged = Privileged{}
	if err := Decode(ProjectPath(File), content, c); err != nil {
		return err
	}
	asked := c.Privileged
	c.Privileged = users
	if trusted(home, project, asked) {
		c.overlay(asked)
	} else {
		c.Withheld = asked
	}
	if asked.Sandbox.Value == SandboxRequired { // asking for more confinement needs no trust
		c.Sandbox = asked.Sandbox
	}
	return nil
}

func (p *Privileged) overlay(over Privileged) {
	p.Sandbox = cmp.Or(over.Sandbox, p.Sandbox)
	p.Temporal = cmp.Or(over.Temporal, p.Temporal)
	p.Providers = merged(p.Providers, over.Providers)
	p.Checks = merged(p.Checks, over.Checks)
	p.Notify = cmp.Or(over.Notify, p.Notify)
	p.Confinement.Writable = slices.Concat(p.Confinement.Writable, over.Confinement.Writable)
	p.Confinement.Sockets = slices.Concat(p.Confinement.Sockets, over.Confinement.Sockets)
	p.Confinement.Network = cmp.Or(over.Confinement.Network, p.Confinement.Network)
	p.Workspace.Setup = cmp.Or(over.Workspace.Setup, p.Workspace.Setup)
	p.Workspace.SetupInputs = slices.Concat(p.Workspace.SetupInputs, over.Workspace.SetupInputs)
	p.Workspace.Include = slices.Concat(p.Workspace.Include, over.Workspace.Include)
	p.Workspace.Protect = slices.Concat(p.Workspace.Protect, over.Workspace.Protect)
}

func merged[V any](under, over map[string]V) map[string]V {
	all := map[string]V{}
	maps.Copy(all, under)
	maps.Copy(all, over)
	return all
}

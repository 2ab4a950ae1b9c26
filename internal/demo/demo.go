// Package demo is a sample repository with real bugs, and scripted agents that review it.
package demo

import (
	"context"
	"embed"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/git"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// sample's files end in .txt, so that the Go tools leave their bugs alone.
//
//go:embed sample
var sample embed.FS

const note = "This is a demo. The three agents are scripts, and no model is called; " +
	"Temporal, git and every check are real."

// Request makes the sample repository and asks for its review. It ignores the user's
// config, in which a critic or a cluster could cost something.
func Request(ctx context.Context, home store.Home, shell proc.Environment) (intake.Request, error) {
	server := daemonctl.Embedded(home)
	if _, err := server.Ensure(ctx); err != nil {
		return intake.Request{}, err
	}
	source, err := Repository(ctx, home.Path("demo"))
	if err != nil {
		return intake.Request{}, err
	}
	home.ConfigFile = ""
	cfg := config.Default()
	cfg.Workers = []string{first, second, third}
	cfg.Providers = map[string]config.Provider{}
	for _, name := range cfg.Workers {
		cfg.Providers[name] = config.Provider{Command: []string{server.Path(daemonctl.BinaryFile), AgentCommand}}
	}
	return intake.Request{
		Home: home, Source: source, Config: cfg, Shell: shell, Server: server.Name, Type: run.TypeReview, Base: "main",
		Brief:   "Adds paging and an average to the order list.",
		Notes:   []string{note},
		Command: func(store.Folder, *frozen.Spec) string { return "synod demo" },
	}, nil
}

// Repository makes a fresh sample under dir: a main branch, and a branch with the change.
func Repository(ctx context.Context, dir string) (workspace.Source, error) {
	if err := os.MkdirAll(dir, store.DirMode); err != nil {
		return workspace.Source{}, err
	}
	parent, err := os.MkdirTemp(dir, "")
	if err != nil {
		return workspace.Source{}, err
	}
	repo := git.In(filepath.Join(parent, "shop")).Isolated().Anonymous()
	if err := writeHistory(ctx, repo); err != nil {
		return workspace.Source{}, err
	}
	return workspace.Discover(ctx, repo.Dir)
}

func writeHistory(ctx context.Context, repo git.Repo) error {
	if err := unpack("sample/before", repo.Dir); err != nil {
		return err
	}
	if err := repo.Run(ctx, "init", "--quiet", "--initial-branch=main"); err != nil {
		return err
	}
	if err := commit(ctx, repo, "Keep orders"); err != nil {
		return err
	}
	if err := repo.Run(ctx, "switch", "--quiet", "--create", "paging"); err != nil {
		return err
	}
	if err := unpack("sample/after", repo.Dir); err != nil {
		return err
	}
	return commit(ctx, repo, "Add paging and an average")
}

func unpack(from, to string) error {
	entries, err := fs.ReadDir(sample, from)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		data, err := sample.ReadFile(path.Join(from, entry.Name()))
		if err != nil {
			return err
		}
		if err := store.Write(filepath.Join(to, strings.TrimSuffix(entry.Name(), ".txt")), data); err != nil {
			return err
		}
	}
	return nil
}

func commit(ctx context.Context, repo git.Repo, message string) error {
	if err := repo.Run(ctx, "add", "--all"); err != nil {
		return err
	}
	return repo.Run(ctx, "commit", "--quiet", "--message", message)
}

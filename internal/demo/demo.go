// Package demo is a sample repository with real bugs, and scripted agents that review it.
package demo

import (
	"context"
	"embed"
	"errors"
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

// Request makes the sample repository and asks for its review. It ignores the user's
// config, in which a critic or a cluster could cost something.
func Request(ctx context.Context, home store.Home, shell proc.Environment) (intake.Request, error) {
	server := daemonctl.Embedded(home)
	if _, err := server.Ensure(ctx); err != nil {
		return intake.Request{}, err
	}
	source, err := Repository(ctx, home.Path("demo"))
	home.ConfigFile = ""
	cfg := config.Default()
	cfg.Workers, cfg.Providers = []string{first, second, third}, map[string]config.Provider{}
	for _, name := range cfg.Workers {
		cfg.Providers[name] = config.Provider{Command: []string{server.Path(daemonctl.BinaryFile), AgentCommand}}
	}
	return intake.Request{
		Home: home, Source: source, Config: cfg, Shell: shell, Server: server.Name, Type: run.TypeReview, Base: "main",
		Brief:   "Adds paging and an average to the order list.",
		Notes:   []string{"This is a demo. The three agents are scripts, and no model is called; Temporal, git and every check are real."},
		Command: func(store.Folder, *frozen.Spec) string { return "synod demo" },
	}, err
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
	if err := errors.Join(
		unpack("sample/before", repo.Dir),
		repo.Run(ctx, "init", "--quiet", "--initial-branch=main"),
		commit(ctx, repo, "Keep orders"),
		repo.Run(ctx, "switch", "--quiet", "--create", "paging"),
		unpack("sample/after", repo.Dir),
		commit(ctx, repo, "Add paging and an average"),
	); err != nil {
		return workspace.Source{}, err
	}
	return workspace.Discover(ctx, repo.Dir)
}

func unpack(from, to string) error {
	entries, err := fs.ReadDir(sample, from)
	for _, entry := range entries {
		data, errRead := sample.ReadFile(path.Join(from, entry.Name()))
		err = errors.Join(err, errRead, store.Write(filepath.Join(to, strings.TrimSuffix(entry.Name(), ".txt")), data))
	}
	return err
}

func commit(ctx context.Context, repo git.Repo, message string) error {
	return errors.Join(repo.Run(ctx, "add", "--all"), repo.Run(ctx, "commit", "--quiet", "--message", message))
}

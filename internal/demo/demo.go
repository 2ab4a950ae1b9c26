// Package demo has sample repositories, one of them with real bugs, and scripted agents that work on them.
package demo

import (
	"context"
	"embed"
	"fmt"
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

// sample's files end in .txt, so that linters leave their bugs alone.
//
//go:embed sample
var sample embed.FS

const note = "This is a demo. The three agents are scripts, and no model is called; " +
	"Temporal, git and every check are real."

// revision is one commit of a sample repository: a folder of sample, on top of the commit before.
type revision struct{ branch, folder, message string }

// reviewed is the sample of the review. It is in shell, so that its tests run on a machine with no toolchain.
var reviewed = []revision{
	{"main", "before", "Keep orders"},
	{"paging", "after", "Name the page size, and round the average"},
}

// Request makes the sample repository and asks for its review, with proofs.
func Request(ctx context.Context, home store.Home, shell proc.Environment) (intake.Request, error) {
	request, err := scriptedRequest(ctx, home, shell, reviewed)
	if err != nil {
		return request, err
	}
	request.Type = run.TypeReview
	request.Base = "main"
	request.Brief = "Gives the page size a name, and rounds the average to the nearest cent."
	request.Command = func(store.Folder, *frozen.Spec) string { return "synod demo" }
	request.Config.Checks = map[string]config.Check{"test": {Run: "sh shop_test.sh"}}
	_, missing := intake.Sandbox(ctx, request.Config, shell)
	askForProofs(&request, missing)
	return request, nil
}

// askForProofs leaves them out if the sandbox is missing, since intake would then refuse the whole review.
func askForProofs(request *intake.Request, missing error) {
	request.Prove = missing == nil
	if missing != nil {
		request.Notes = append(request.Notes, fmt.Sprintf("The demo proves no finding here. A proof's test runs only in "+
			"a sandbox, and %v. `synod doctor` says how to get one.", missing))
	}
}

// scriptedRequest makes a sample repository and seats the scripts. It ignores the user's
// config, in which a critic or a cluster could cost something.
func scriptedRequest(
	ctx context.Context, home store.Home, shell proc.Environment, history []revision,
) (intake.Request, error) {
	server := daemonctl.Embedded(home)
	if _, err := server.Ensure(ctx); err != nil {
		return intake.Request{}, err
	}
	source, err := repository(ctx, home.Path("demo"), history)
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
		Home: home, Source: source, Config: cfg, Shell: shell, Server: server.Name, Notes: []string{note},
	}, nil
}

// repository makes a fresh sample under dir, and leaves it on its last branch.
func repository(ctx context.Context, dir string, history []revision) (workspace.Source, error) {
	if err := os.MkdirAll(dir, store.DirMode); err != nil {
		return workspace.Source{}, err
	}
	parent, err := os.MkdirTemp(dir, "")
	if err != nil {
		return workspace.Source{}, err
	}
	repo := git.In(filepath.Join(parent, "shop")).Isolated().Anonymous()
	if err := writeHistory(ctx, repo, history); err != nil {
		return workspace.Source{}, err
	}
	return workspace.Discover(ctx, repo.Dir)
}

func writeHistory(ctx context.Context, repo git.Repo, history []revision) error {
	for i, r := range history {
		if err := unpack(path.Join("sample", r.folder), repo.Dir); err != nil {
			return err
		}
		start := []string{"switch", "--quiet", "--create", r.branch}
		if i == 0 {
			start = []string{"init", "--quiet", "--initial-branch=" + r.branch}
		}
		if err := repo.Run(ctx, start...); err != nil {
			return err
		}
		if err := commit(ctx, repo, r.message); err != nil {
			return err
		}
	}
	return nil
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

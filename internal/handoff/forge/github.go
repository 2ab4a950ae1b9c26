package forge

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/proc"
)

const (
	publicHost = "github.com"
	// actionsLogin is who a workflow's token posts as.
	actionsLogin = "github-actions" + botSuffix
	botSuffix    = "[bot]"
)

// gitHub is one repository there.
type gitHub struct {
	cli
	repo handoff.Repo
}

func ghFor(shell proc.Environment, host string) (c cli, installed bool) {
	c = cli{name: "gh", host: host, hostFlags: []string{"--hostname", host}}
	c.env = shell.Without("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG").
		With("GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1")
	c.program, installed = shell.LookPath(c.name)
	return c, installed
}

func openGitHub(repo handoff.Repo, shell proc.Environment) (Forge, error) {
	gh, installed := ghFor(shell, repo.Host)
	if !installed {
		return nil, fault.Usage("gh is not on the PATH").Next("install the GitHub CLI, and run `gh auth login`")
	}
	return gitHub{gh, repo}, nil
}

func (g gitHub) path(format string, args ...any) string {
	return "repos/" + g.repo.Owner + "/" + g.repo.Name + "/" + fmt.Sprintf(format, args...)
}

// list reads every page, an item at a time: how gh joins whole pages depends on its version.
func list[T any](ctx context.Context, g gitHub, path string) ([]T, error) {
	return paginate[T](ctx, g.cli, "--jq", ".[]", path)
}

// write sends a post or a change to one, and returns the post's address.
func write[Body any](ctx context.Context, g gitHub, method, path string, body Body) (link string, err error) {
	made, err := send[post](ctx, g.cli, method, path, body)
	return made.URL, err
}

type user struct {
	Login string `json:"login"`
	Type  string `json:"type"`
}

func (u user) isBot() bool { return u.Type == "Bot" || strings.HasSuffix(u.Login, botSuffix) }

// login is the name under which the token posts. An app's token may not ask for that in the REST API.
func (g gitHub) login(ctx context.Context) (string, error) {
	me, err := get[user](ctx, g.cli, "user")
	if !hasStatus(err, http.StatusForbidden) {
		return me.Login, err
	}
	out, err := g.call(ctx, nil, "graphql", "--raw-field", "query={viewer{login}}", "--jq", ".data.viewer.login")
	if isUnavailable(err) { // with a guessed name, synod would miss its own posts and make them again
		return "", err
	}
	app := strings.TrimSuffix(strings.TrimSpace(string(out)), botSuffix)
	if err != nil || app == "" {
		return actionsLogin, nil //nolint:nilerr // most such tokens are a workflow's
	}
	return app + botSuffix, nil
}

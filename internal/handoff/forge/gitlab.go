package forge

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/proc"
)

// gitLab is one project there.
type gitLab struct {
	cli
	repo handoff.Repo
}

// siteVariables are about the host that GITLAB_HOST names, and must not reach another.
var siteVariables = []string{
	"GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN", "OAUTH_TOKEN", "GITLAB_API_HOST", "GITLAB_SUBFOLDER", "GITLAB_URI", "GL_HOST",
}

// openGitLab names the host in a variable, since glab's flag for it takes no port.
func openGitLab(site gitLabSite, repo handoff.Repo, shell proc.Environment) (Forge, error) {
	glab := cli{name: "glab", host: site.name}
	program, installed := shell.LookPath(glab.name)
	if !installed {
		return nil, fault.Usage("glab is not on the PATH").Next("install the GitLab CLI, and run `glab auth login`")
	}
	glab.program = program
	glab.env = shell.Without("CLICOLOR_FORCE", "DEBUG", "GLAB_DEBUG*").
		With("NO_COLOR=1", "GLAB_NO_PROMPT=1", "GLAB_CHECK_UPDATE=false", "GLAB_SEND_TELEMETRY=false")
	chosen := siteInEnvironment(shell).name
	if strings.EqualFold(chosen, site.name) {
		return gitLab{glab, repo}, nil
	}
	if chosen != "" {
		glab.env = glab.env.Without(siteVariables...)
	}
	glab.env = glab.env.With("GITLAB_HOST=" + site.name)
	return gitLab{glab, repo}, nil
}

func projectPath(repo handoff.Repo) string {
	return "projects/" + url.PathEscape(repo.Owner+"/"+repo.Name)
}

func (g gitLab) path(format string, args ...any) string {
	return projectPath(g.repo) + "/" + fmt.Sprintf(format, args...)
}

// pages reads a whole list. glab prints each page as an array.
func pages[T any](ctx context.Context, g gitLab, path string) ([]T, error) {
	all, err := paginate[[]T](ctx, g.cli, path)
	return slices.Concat(all...), err
}

// quickAction matches a line that GitLab may carry out with the user's rights, such as /merge.
var quickAction = regexp.MustCompile(`(?im)^([ \t]*)(/[a-z_]+(?:\s|$))`)

// inert keeps GitLab from finding a quick action in a text. It spares no code block, since what GitLab takes for one
// differs between its versions. GitLab drops each CR before it looks.
func inert(body string) string {
	return quickAction.ReplaceAllString(strings.ReplaceAll(body, "\r", ""), `$1\$2`)
}

type gitLabUser struct {
	ID       int64  `json:"id"`
	Username string `json:"username"`
	// Bot is told only when the user is asked for alone.
	Bot bool `json:"bot"`
}

// tokenUser matches the names that GitLab gives to the users behind tokens and service accounts.
var tokenUser = regexp.MustCompile(`^(?:(?:project|group)_\d+_bot|service_account_)`)

// developer is the lowest role that may push.
const developer = 30

type membership struct {
	Level int    `json:"access_level"`
	State string `json:"state"`
}

// access counts what is inherited from groups.
func (g gitLab) access(ctx context.Context, user int64) (access, error) {
	member, err := get[membership](ctx, g.cli, g.path("members/all/%d", user))
	if hasStatus(err, http.StatusForbidden, http.StatusNotFound) {
		return access{unknown: hasStatus(err, http.StatusForbidden)}, nil
	}
	if err != nil || member.Level < developer || member.State != "active" {
		return access{}, err
	}
	account, err := get[gitLabUser](ctx, g.cli, fmt.Sprint("users/", user))
	if hasStatus(err, http.StatusForbidden, http.StatusNotFound) {
		return access{unknown: true}, nil
	}
	return access{canWrite: err == nil && !account.Bot, bot: account.Bot}, err
}

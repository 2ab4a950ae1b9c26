// Package forge talks to GitHub through the gh program, so that the user's own login is used.
package forge

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/text"
)

const (
	publicHost     = "github.com"
	requestTimeout = 2 * time.Minute
)

var remoteURL = regexp.MustCompile(`^(?:\w+://)?(?:[^@/]+@)?([\w.-]+\.\w+)(?::\d+)?[:/]([\w.-]+)/([\w.-]+?)(?:\.git)?/?$`)

// Locate reads a remote's address. A local path gives the zero value.
func Locate(address string) handoff.Repo {
	if parts := remoteURL.FindStringSubmatch(address); parts != nil {
		return handoff.Repo{Host: parts[1], Owner: parts[2], Name: parts[3]}
	}
	return handoff.Repo{}
}

// GitHub is one repository there.
type GitHub struct {
	repo    handoff.Repo
	program string
	shell   proc.Environment
}

// Open fails if there is no gh, or the repository is on another forge.
func Open(ctx context.Context, repo handoff.Repo, shell proc.Environment) (GitHub, error) {
	program, found := shell.LookPath("gh")
	if !found {
		return GitHub{}, fault.Usage("gh is not on the PATH").Next("install the GitHub CLI, and run `gh auth login`")
	}
	g := GitHub{repo, program, shell}
	if repo.Host == publicHost || repo.Host != "" && (repo.Host == shell.Get("GH_HOST") || g.command(ctx, "auth", "token", "--hostname", repo.Host).Run() == nil) {
		return g, nil
	}
	return g, fault.Usage("the remote is on no GitHub host that gh knows").Next("for GitHub Enterprise, run `gh auth login --hostname HOST`")
}

func (g GitHub) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, g.program, args...)
	cmd.Dir, cmd.Env = "/", g.shell.Without("GH_FORCE_TTY", "CLICOLOR_FORCE").With("GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1")
	return cmd
}

// call sends whatever came from a model or a person on stdin, as JSON, and never as an argument.
func (g GitHub) call(ctx context.Context, input []byte, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var stderr bytes.Buffer
	cmd := g.command(ctx, append([]string{"api", "--hostname", g.repo.Host}, args...)...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	out, err := cmd.Output()
	const exitNoLogin = 4
	switch said := text.Clip(text.Line(stderr.String()), 300); {
	case err == nil:
		return out, nil
	case cmd.ProcessState.ExitCode() == exitNoLogin || strings.Contains(said, "(HTTP 401)"):
		return nil, fault.New("gh's login to %s is missing or has expired (run `gh auth login`)", g.repo.Host)
	default:
		return nil, fmt.Errorf("%s (%w)", said, err)
	}
}

func (g GitHub) path(format string, args ...any) string {
	return "repos/" + g.repo.Owner + "/" + g.repo.Name + "/" + fmt.Sprintf(format, args...)
}

func get[T any](ctx context.Context, g GitHub, path string) (value T, err error) {
	out, err := g.call(ctx, nil, path)
	if err != nil {
		return value, err
	}
	return value, json.Unmarshal(out, &value)
}

// list reads every page, an item at a time: how gh joins whole pages depends on its version.
func list[T any](ctx context.Context, g GitHub, path string) (all []T, err error) {
	out, err := g.call(ctx, nil, "--paginate", "--jq", ".[]", path)
	for decoder := json.NewDecoder(bytes.NewReader(out)); err == nil && decoder.More(); {
		var item T
		err = decoder.Decode(&item)
		all = append(all, item)
	}
	return all, err
}

func send[Body any](ctx context.Context, g GitHub, method, path string, body Body) (link string, err error) {
	input, err := json.Marshal(body)
	if err != nil {
		return "", err
	}
	out, err := g.call(ctx, input, "--method", method, "--input", "-", path)
	if err != nil {
		return "", err
	}
	var made Thread
	err = json.Unmarshal(out, &made)
	return made.URL, err
}

// Thread is an issue or a pull request.
type Thread struct {
	Title string `json:"title"`
	Body  string `json:"body"`
	URL   string `json:"html_url"`
	Base  struct {
		Ref string `json:"ref"`
	} `json:"base"`
}

// Text is the thread's opening post.
func (t Thread) Text() string {
	return strings.TrimSpace(t.Title + "\n\n" + strings.ReplaceAll(t.Body, "\r\n", "\n"))
}

// Issue reads an issue.
func (g GitHub) Issue(ctx context.Context, number int) (Thread, error) {
	return get[Thread](ctx, g, g.path("issues/%d", number))
}

// Pull reads a pull request.
func (g GitHub) Pull(ctx context.Context, number int) (Thread, error) {
	return get[Thread](ctx, g, g.path("pulls/%d", number))
}

// Proposal is a pull request to be opened. Head is owner:branch.
type Proposal struct {
	Title string `json:"title"`
	Body  string `json:"body"`
	Head  string `json:"head"`
	Base  string `json:"base"`
}

// Propose opens a pull request, unless its branch has an open one, and returns its address.
func (g GitHub) Propose(ctx context.Context, p Proposal) (string, error) {
	existing, err := list[Thread](ctx, g, g.path("pulls?%s", url.Values{"head": {p.Head}, "state": {"open"}}.Encode()))
	if err != nil {
		return "", err
	}
	if len(existing) > 0 {
		return existing[0].URL, nil
	}
	return send(ctx, g, "POST", g.path("pulls"), p)
}

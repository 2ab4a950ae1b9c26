// Package forge talks to GitHub through the gh program, so that the user's own login is used.
package forge

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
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
	if knowsHost(ctx, shell, repo.Host) {
		return g, nil
	}
	return g, fault.Usage("the remote is on no GitHub host that gh knows").
		Next("for GitHub Enterprise, run `gh auth login --hostname HOST`")
}

func (g GitHub) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, g.program, args...)
	cmd.Dir = "/"
	cmd.Env = g.shell.Without("GH_FORCE_TTY", "CLICOLOR_FORCE").With("GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1")
	return cmd
}

// call sends whatever came from a model or a person on stdin, as JSON, and never as an argument.
func (g GitHub) call(ctx context.Context, input []byte, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var stderr bytes.Buffer
	cmd := g.command(ctx, append([]string{"api", "--hostname", g.repo.Host}, args...)...)
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	const exitNoLogin = 4
	said := text.Clip(text.Line(stderr.String()), 300)
	switch {
	case err == nil:
		return out, nil
	case cmd.ProcessState.ExitCode() == exitNoLogin || strings.Contains(said, "(HTTP 401)"):
		return nil, fault.New("gh's login to %s is missing or has expired (run `gh auth login`)", g.repo.Host)
	default:
		return nil, fmt.Errorf("%s (%w)", said, err)
	}
}

// hasStatus reports whether GitHub has answered a call with that HTTP status.
func hasStatus(err error, status int) bool {
	return err != nil && strings.Contains(err.Error(), fmt.Sprintf("(HTTP %d)", status))
}

// isRefusal reports whether GitHub has rejected what was sent, so that none of it was posted.
func isRefusal(err error) bool { return hasStatus(err, http.StatusUnprocessableEntity) }

func (g GitHub) path(format string, args ...any) string {
	return "repos/" + g.repo.Owner + "/" + g.repo.Name + "/" + fmt.Sprintf(format, args...)
}

func get[T any](ctx context.Context, g GitHub, path string) (value T, err error) {
	out, err := g.call(ctx, nil, path)
	if err != nil {
		return value, err
	}
	err = json.Unmarshal(out, &value)
	return value, err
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

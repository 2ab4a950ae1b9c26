// Package git drives the git program.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/text"
)

// inert keeps hooks and monitors from running, and git from reorganising the repository.
var inert = []string{
	"--no-optional-locks", "--literal-pathspecs",
	"-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-c", "core.splitIndex=false",
	"-c", "core.safecrlf=false", "-c", "core.quotePath=false", "-c", "gc.auto=0", "-c", "maintenance.auto=false",
}

// redirecting names the variables with which a calling hook would point git somewhere else.
var redirecting = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_DIFF_OPTS",
	"GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

// Repo runs git in one folder.
type Repo struct {
	Dir string
	// shell takes the place of this process's environment, unless it is nil.
	shell    []string
	env      []string
	settings []string
	// detached takes the terminal away, so that ssh cannot ask for a passphrase.
	detached bool
}

// In returns the repository that contains dir.
func In(dir string) Repo { return Repo{Dir: dir} }

// With adds NAME=value pairs to git's environment.
func (r Repo) With(env ...string) Repo {
	r.env = slices.Concat(r.env, env)
	return r
}

// Configured overrides settings, each given as name=value.
func (r Repo) Configured(settings ...string) Repo {
	for _, setting := range settings {
		r.settings = slices.Concat(r.settings, []string{"-c", setting})
	}
	return r
}

// Anonymous makes commits in synod's name, whatever identity the user has or lacks.
func (r Repo) Anonymous() Repo {
	return r.With(
		"GIT_AUTHOR_NAME=synod", "GIT_AUTHOR_EMAIL=synod@localhost",
		"GIT_COMMITTER_NAME=synod", "GIT_COMMITTER_EMAIL=synod@localhost",
	)
}

// Isolated ignores the user's and the system's configuration.
func (r Repo) Isolated() Repo {
	return r.With("GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_COUNT=0", "GIT_CONFIG_PARAMETERS=")
}

// Unattended makes git fail where it would have asked the user something.
func (r Repo) Unattended() Repo {
	r.detached = true
	return r.With("GIT_TERMINAL_PROMPT=0")
}

func (r Repo) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, r.program(), slices.Concat(inert, r.settings, args)...)
	cmd.Dir = r.Dir
	inherited := slices.DeleteFunc(r.environment(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(redirecting, name)
	})
	cmd.Env = slices.Concat(inherited, r.env)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: r.detached}
	cmd.WaitDelay = 5 * time.Second // a helper such as ssh can outlive git and keep its pipes
	return cmd
}

// Feed runs git with input on its stdin and returns its stdout.
func (r Repo) Feed(ctx context.Context, input []byte, args ...string) ([]byte, error) {
	var out bytes.Buffer
	err := r.Pipe(ctx, bytes.NewReader(input), &out, args...)
	return out.Bytes(), err
}

// Pipe is Feed for more than should be held in memory.
func (r Repo) Pipe(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) error {
	var stderr bytes.Buffer
	cmd := r.command(ctx, args...)
	cmd.Stdin = stdin
	cmd.Stdout = stdout
	cmd.Stderr = &stderr
	err := cmd.Run()
	switch {
	case err == nil:
		return nil
	case errors.Is(err, exec.ErrNotFound):
		return fault.New("git is not on the PATH").Next("install git 2.39 or later")
	case cmd.Process == nil && ctx.Err() == nil:
		return r.whyNotStarted(err)
	default:
		return fmt.Errorf("git %s: %s (%w)", subcommand(args), text.Clip(text.Line(stderr.String()), 500), err)
	}
}

// whyNotStarted is needed because Go blames the program when it is the folder that cannot be entered.
func (r Repo) whyNotStarted(err error) error {
	cause := err
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		cause = failure.Err
	}
	_, errDir := os.Stat(r.Dir + "/.")
	switch {
	case errors.Is(errDir, fs.ErrNotExist):
		return fmt.Errorf("the folder %s is gone: %w", r.Dir, cause)
	case errDir != nil:
		return fmt.Errorf("the folder %s cannot be entered: %w", r.Dir, cause)
	default:
		return fmt.Errorf("git cannot be started: %w", cause)
	}
}

func subcommand(args []string) string {
	for len(args) > 2 && args[0] == "-c" {
		args = args[2:]
	}
	if len(args) > 1 && strings.HasPrefix(args[0], "--") {
		return args[1]
	}
	return args[0]
}

// Run runs git for its effect.
func (r Repo) Run(ctx context.Context, args ...string) error {
	_, err := r.Feed(ctx, nil, args...)
	return err
}

// Line returns git's output without its final newline.
func (r Repo) Line(ctx context.Context, args ...string) (string, error) {
	out, err := r.Feed(ctx, nil, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// List returns the items of git's output; args must include -z.
func (r Repo) List(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.Feed(ctx, nil, args...)
	return Split(out), err
}

// Split separates NUL-terminated items.
func Split(out []byte) []string {
	if len(out) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
}

// Join is the reverse of Split.
func Join(items []string) []byte {
	var joined []byte
	for _, item := range items {
		joined = append(append(joined, item...), 0)
	}
	return joined
}

// UpdateIndex runs `git update-index` with flags on the paths, if there are any.
func (r Repo) UpdateIndex(ctx context.Context, paths []string, flags ...string) error {
	if len(paths) == 0 {
		return nil
	}
	_, err := r.Feed(ctx, Join(paths), slices.Concat([]string{"update-index", "-z"}, flags, []string{"--stdin"})...)
	return err
}

// Commit resolves a revision, and reports whether it names a commit.
func (r Repo) Commit(ctx context.Context, revision string) (string, bool) {
	id, err := r.Line(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	return id, err == nil
}

// Path locates a file of the git directory, such as "index", for linked worktrees too.
func (r Repo) Path(ctx context.Context, name string) (string, error) {
	return r.Line(ctx, "rev-parse", "--path-format=absolute", "--git-path", name)
}

// At is the same git in another folder.
func (r Repo) At(dir string) Repo {
	r.Dir = dir
	return r
}

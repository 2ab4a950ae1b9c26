package workspace

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/fault"
)

// Remotes names the remote that takes pull requests and the one that the user pushes to, which in a fork differ.
func (s Source) Remotes(ctx context.Context) (target, push string, err error) {
	out, _ := s.git.Line(ctx, "remote")
	remotes := strings.Fields(out)
	if len(remotes) == 0 {
		return "", "", fault.Usage("the repository has no remote").Next("add one with `git remote add origin URL`")
	}
	has := func(name string) string {
		if slices.Contains(remotes, name) {
			return name
		}
		return ""
	}
	preferred, _ := s.git.Line(ctx, "config", "remote.pushDefault")
	target = cmp.Or(s.chosenRemote(ctx, remotes), has("upstream"), has("origin"), remotes[0])
	return target, cmp.Or(has(preferred), has("origin"), remotes[0]), nil
}

// chosenRemote is the one that the user has chosen with `gh repo set-default`, or at glab's prompt, if any.
func (s Source) chosenRemote(ctx context.Context, remotes []string) string {
	for _, remote := range remotes {
		key := `^remote\.` + regexp.QuoteMeta(remote) + `\.(gh-resolved|glab-resolved(-base)?)$`
		if s.git.Run(ctx, "config", "--get-regexp", key, "^base$") == nil {
			return remote
		}
	}
	return ""
}

// Address is a remote's URL as the user wrote it.
func (s Source) Address(ctx context.Context, remote string) string {
	address, _ := s.git.Line(ctx, "config", "remote."+remote+".url")
	return address
}

// Addresses are that URL and, if the user's url.*.insteadOf rewrites it, the one that git uses.
func (s Source) Addresses(ctx context.Context, remote string) []string {
	rewritten, _ := s.git.Line(ctx, "remote", "get-url", "--", remote)
	return slices.Compact([]string{s.Address(ctx, remote), rewritten})
}

// Fetch brings a remote's ref as it is now and returns its commit. No ref of the user's moves.
func (s Source) Fetch(ctx context.Context, remote, ref string) (string, error) {
	listed, err := s.git.Line(ctx, "ls-remote", "--", remote, ref)
	if err != nil {
		return "", fault.New("cannot reach the remote %s: %w", remote, err).Next("check the network and your access to it")
	}
	for line := range strings.Lines(listed + "\n") {
		if commit, ok := strings.CutSuffix(line, "\t"+ref+"\n"); ok {
			fetch := []string{"fetch", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--refmap="}
			return commit, s.git.Run(ctx, append(fetch, "--", remote, ref)...)
		}
	}
	return "", fault.Usage("%w", noRefError{remote, ref}).Next("check its name")
}

// FetchBase is Fetch for the named branch, or else the remote's default one.
func (s Source) FetchBase(ctx context.Context, remote, branch string) (name, commit string, err error) {
	name = strings.TrimPrefix(branch, remote+"/")
	if name == "" {
		name = s.askRemote(ctx, remote)
	}
	if name == "" {
		return "", "", fault.Usage("cannot tell the default branch of %s", remote).Next("name it with --base")
	}
	commit, err = s.Fetch(ctx, remote, "refs/heads/"+name)
	return name, commit, err
}

// CheckPublishable refuses a commit that would take a snapshot of uncommitted work along.
func (s Source) CheckPublishable(ctx context.Context, commit, base string) error {
	onlySnapshots := []string{"--fixed-strings", "--author=synod@localhost", "--grep=" + snapshotMessage}
	found, err := s.git.Line(ctx, append([]string{"rev-list", "--max-count=1", commit, "^" + base}, onlySnapshots...)...)
	if found != "" {
		return fault.Usage("the work descends from %.10s, a snapshot of uncommitted and untracked files", found).
			Next("commit that work yourself, and plan from there")
	}
	return err
}

// Push sends a commit to a branch of a remote, and never by force.
func (s Source) Push(ctx context.Context, shell []string, remote, branch, commit string) error {
	pusher := s.git.With(shell...).Unattended()
	// Hooks are off in synod's git calls, so LFS has to be asked.
	if pusher.Run(ctx, "grep", "--quiet", "filter=lfs", commit, "--", ".gitattributes") == nil {
		if err := pusher.Run(ctx, "lfs", "push", "--", remote, commit); err != nil {
			return err
		}
	}
	pusher = pusher.Configured("remote." + remote + ".mirror=false")
	refspec := commit + ":refs/heads/" + branch
	return pusher.Run(ctx, "push", "--no-follow-tags", "--recurse-submodules=no", "--", remote, refspec)
}

package eval

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/git"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/store"
)

const (
	// cacheDir is in synod's home, which a sandbox hides from the agents.
	cacheDir = "eval"
	cloneDir = "clone.git"
	// caseBranch is the only ref of a case's repository.
	caseBranch = "case"
)

var commitID = regexp.MustCompile(`^(?:[0-9a-f]{40}|[0-9a-f]{64})$`)

// cache holds a clone of the repository at one URL, and beside it a repository for each commit that is reviewed.
type cache struct {
	dir, url string
	say      Progress
}

func cacheOf(home store.Home, url string, say Progress) cache {
	return cache{dir: home.Path(cacheDir, run.ShortDigest(secret.WithoutPassword(url))), url: url, say: say}
}

// shownURL is the URL for messages.
func (k cache) shownURL() string { return secret.WithoutPassword(k.url) }

func (k cache) clonePath() string { return filepath.Join(k.dir, cloneDir) }

// clone names the git directory outright, which a user's safe.bareRepository may demand.
func (k cache) clone() git.Repo { return git.In(k.dir).With("GIT_DIR=" + k.clonePath()) }

// localCase returns the case with a folder in place of its URL, and with ids for its commits.
// An agent's checkout can read every object of its repository, so that one has nothing from after the head.
func (k cache) localCase(ctx context.Context, c Case) (Case, error) {
	unlock, err := store.Lock(ctx, filepath.Join(k.dir, "lock"))
	if err != nil {
		return c, err
	}
	defer unlock()
	if err := createOnce(k.clonePath(), func(dir string) error { return k.download(ctx, dir) }); err != nil {
		return c, err
	}
	head, err := k.resolve(ctx, "head", c.Head)
	if err != nil {
		return c, err
	}
	tip, err := k.resolve(ctx, "base", c.Base)
	if err != nil {
		return c, err
	}
	// The base may be a branch that has moved on, and has the fix by now.
	base, err := k.clone().Line(ctx, "merge-base", tip, head)
	if err != nil {
		return c, fault.Usage("the head shares no history with the base %q", c.Base).Next("correct the case's base")
	}
	c.Repo, c.Base, c.Head = filepath.Join(k.dir, head), base, head
	return c, createOnce(c.Repo, func(dir string) error { return k.copyHistory(ctx, dir, head) })
}

// createOnce has create fill a folder, unless that exists. What an interrupted try has left is never taken for it.
func createOnce(dir string, create func(dir string) error) error {
	if store.Exists(dir) {
		return nil
	}
	partial := dir + ".partial"
	if err := store.RemoveAll(partial); err != nil {
		return err
	}
	if err := create(partial); err != nil {
		return errors.Join(err, store.RemoveAll(partial))
	}
	return os.Rename(partial, dir)
}

func (k cache) download(ctx context.Context, dir string) error {
	k.say("Cloning %s into %s.", k.shownURL(), k.dir)
	err := git.In(k.dir).Run(ctx, "clone", "--quiet", "--bare", "--template=", "--", k.url, dir)
	return k.unreachable(ctx, err)
}

// resolve goes back to the remote only for a revision that the clone lacks.
func (k cache) resolve(ctx context.Context, key, revision string) (string, error) {
	commit, found := k.clone().Commit(ctx, revision)
	if found {
		return commit, nil
	}
	k.say("Fetching from %s, since its clone lacks %q.", k.shownURL(), revision)
	fetch := []string{"fetch", "--quiet", "--prune", "--no-write-fetch-head", "--no-recurse-submodules", "--", k.url}
	if commitID.MatchString(revision) {
		// No branch may have it, as with a pull request that was squashed. Not every server then gives it out.
		_ = k.clone().Run(ctx, append(fetch, revision)...)
	}
	err := k.clone().Run(ctx, append(fetch, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")...)
	if err != nil {
		return "", k.unreachable(ctx, err)
	}
	commit, found = k.clone().Commit(ctx, revision)
	if !found {
		return "", fault.Usage("the %s %q is no commit of %s", key, revision, k.shownURL()).
			Next("give the commit's full id")
	}
	return commit, nil
}

func (k cache) unreachable(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	return fault.Usage("cannot get %s: %w", k.shownURL(), err).Next("check the URL, the network and your access to it")
}

// copyHistory makes a repository of a commit and its ancestors. It checks no file out, so none of the project's own
// settings, prompts or programs can be used.
func (k cache) copyHistory(ctx context.Context, dir, head string) error {
	k.say("Copying the history of %.10s.", head)
	format, err := k.clone().Line(ctx, "rev-parse", "--show-object-format")
	if err != nil {
		return err
	}
	err = git.In(k.dir).Run(ctx, "init", "--quiet", "--template=", "--object-format="+format, "-b", caseBranch, dir)
	if err != nil {
		return err
	}
	// Only version 2 of the protocol serves a commit that no ref names.
	return git.In(dir).Configured("protocol.version=2").Run(ctx,
		"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--update-head-ok", "--update-shallow",
		"--", k.clonePath(), head+":refs/heads/"+caseBranch)
}

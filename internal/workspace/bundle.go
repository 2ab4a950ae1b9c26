package workspace

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/git"
	"github.com/synod/synod/internal/pool"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

const (
	// bundleRefs name a run's commits while its bundle is written, since git bundles only what a ref leads to.
	bundleRefs  = "refs/synod-cargo/"
	allBranches = "+refs/heads/*:refs/remotes/origin/*"
)

// WriteBundle writes a run's bundle. It leaves out what the named remote has, if one is named.
func (s Source) WriteBundle(
	ctx context.Context, folder store.Folder, commits []string, remote string,
) (bundle pool.CodeBundle, err error) {
	bundle = pool.CodeBundle{Commits: commits, Shallow: s.shallow()}
	ownRefs := "--glob=" + bundleRefs + folder.ID + "/*"
	selection := []string{ownRefs}
	if remote != "" {
		bundle.Remote, err = s.addressForHosts(ctx, remote)
		if err != nil {
			return bundle, err
		}
		selection = append(selection, "--not", "--remotes="+remote)
	}
	var create, remove strings.Builder
	for _, commit := range commits {
		if _, isCommit := s.git.Commit(ctx, commit); isCommit { // the base of a first change is the empty tree
			fmt.Fprintf(&create, "update %s%s/%s %[3]s\n", bundleRefs, folder.ID, commit)
			fmt.Fprintf(&remove, "delete %s%s/%s\n", bundleRefs, folder.ID, commit)
		}
	}
	if _, err := s.git.Feed(ctx, []byte(create.String()), "update-ref", "--stdin"); err != nil {
		return bundle, err
	}
	defer func() {
		_, errRemove := s.git.Feed(context.WithoutCancel(ctx), []byte(remove.String()), "update-ref", "--stdin")
		if err == nil {
			err = errRemove
		}
	}()
	roots, err := s.git.Line(ctx, "rev-list", "--max-parents=0", ownRefs)
	if err != nil {
		return bundle, err
	}
	bundle.Roots = strings.Fields(roots)
	newest, err := s.git.Line(ctx, append([]string{"rev-list", "-1"}, selection...)...)
	if err != nil || newest == "" { // git makes no empty bundle
		return bundle, err
	}
	write := []string{"bundle", "create", "--quiet", folder.Path(store.BundleFile)}
	return bundle, s.git.Run(ctx, append(write, selection...)...)
}

// addressForHosts is a remote's URL without an HTTP login, since a host has its own credentials.
func (s Source) addressForHosts(ctx context.Context, remote string) (string, error) {
	written, err := s.git.Line(ctx, "remote", "get-url", "--", remote)
	if err != nil {
		return "", fault.Usage("--pool-remote: the repository has no remote %q", remote).Next("see `git remote`")
	}
	if address, err := url.Parse(written); err == nil && strings.HasPrefix(address.Scheme, "http") {
		address.User = nil
		return address.String(), nil
	}
	return written, nil
}

// Mirror returns a host's own copy of a run's repository, with the commits that the run started from or has made.
func Mirror(ctx context.Context, home store.Home, folder store.Folder, bundle pool.CodeBundle) (Source, error) {
	root := home.Path("mirrors", bundle.Origin)
	unlock, err := store.Lock(ctx, root+".lock")
	if err != nil {
		return Source{}, err
	}
	defer unlock()
	s := Open(run.Repository{Root: root, GitDir: filepath.Join(root, ".git")})
	format := "sha1"
	if len(bundle.Commits[0]) == sha256Length {
		format = "sha256"
	}
	err = git.In(filepath.Dir(root)).Run(ctx, "init", "--quiet", "--template=", "--object-format="+format, root)
	if err != nil {
		return s, err
	}
	if bundle.Remote != "" && !s.hasAll(ctx, bundle.Commits) {
		err = s.git.Unattended().Run(ctx, "fetch", "--quiet", "--no-tags", "--", bundle.Remote, allBranches)
	} else if bundle.Shallow {
		err = s.markShallow(bundle.Roots)
	}
	if err != nil {
		return s, fmt.Errorf("the host cannot get the code from %s: %w", cmp.Or(bundle.Remote, "the bundle"), err)
	}
	return s, s.ImportBundle(ctx, folder, bundle)
}

// markShallow tells git not to look for the parents of these commits.
func (s Source) markShallow(commits []string) error {
	path := filepath.Join(s.GitDir, "shallow")
	known, _ := os.ReadFile(path)
	return store.Write(path, []byte(strings.Join(text.Union(strings.Fields(string(known)), commits), "\n")+"\n"))
}

func (s Source) has(ctx context.Context, object string) bool {
	return s.git.Run(ctx, "cat-file", "-e", object) == nil
}

func (s Source) hasAll(ctx context.Context, objects []string) bool {
	return !slices.ContainsFunc(objects, func(object string) bool { return !s.has(ctx, object) })
}

// ImportBundle adds the objects of a run on a pool to the repository. It changes no ref.
func (s Source) ImportBundle(ctx context.Context, folder store.Folder, code pool.CodeBundle) error {
	if bundle := folder.Path(store.BundleFile); store.Exists(bundle) && !s.hasAll(ctx, code.Commits) {
		if err := s.git.Run(ctx, "bundle", "unbundle", bundle); err != nil {
			return fault.New("the run's code does not fit onto %s: %w", s.Root, err).
				Next("run `git fetch --prune` there, and where the run was started")
		}
	}
	return s.Recover(ctx, folder)
}

// Related reports whether the repository is a clone of the project that a code bundle is from.
func (s Source) Related(ctx context.Context, bundle pool.CodeBundle) bool {
	return s.Root != "" && s.HasAny(ctx, slices.Concat(bundle.Roots, bundle.Commits)...)
}

// ImportResults copies what a run on a pool has built into the repository.
// Once the run has ended, it also makes the branches that are not there yet.
func (s Source) ImportResults(ctx context.Context, folder store.Folder) error {
	spec, err := folder.Spec()
	if err != nil {
		return err
	}
	record, err := folder.Recent()
	if err != nil || spec.Pool == nil {
		return err
	}
	if err := s.ImportBundle(ctx, folder, spec.Pool.CodeBundle); err != nil {
		return err
	}
	if !record.State.Closed() || spec.Build == nil {
		return nil
	}
	branches := map[string]string{}
	if record.Branch != nil {
		branches[*record.Branch] = record.Commit
	}
	for _, stage := range record.Stages {
		if stage.Run == record.ID {
			branches[stage.Branch] = stage.Commit
		}
	}
	for name, commit := range branches {
		if _, exists := s.Lookup(ctx, "refs/heads/"+name); !exists && name != "" && commit != "" {
			if err := s.SetBranch(ctx, name, commit); err != nil {
				return err
			}
		}
	}
	return nil
}

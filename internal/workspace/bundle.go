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

const bundleRefs = "refs/synod-cargo/"

// WriteBundle writes a run's bundle. It leaves out what the named remote has, if one is named.
func (s Source) WriteBundle(ctx context.Context, folder store.Folder, commits []string, remote string) (bundle pool.CodeBundle, err error) {
	bundle.Commits, bundle.Shallow = commits, s.shallow()
	selection := []string{"--glob=" + bundleRefs + folder.ID + "/*"}
	if remote != "" {
		if bundle.Remote, err = s.git.Line(ctx, "remote", "get-url", "--", remote); err != nil {
			return bundle, fault.Usage("--pool-remote: the repository has no remote %q", remote).Next("see `git remote`")
		}
		if address, err := url.Parse(bundle.Remote); err == nil && strings.HasPrefix(address.Scheme, "http") {
			address.User = nil // a host brings its own credentials
			bundle.Remote = address.String()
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
		err = cmp.Or(err, errRemove)
	}()
	roots, errRoots := s.git.Line(ctx, "rev-list", "--max-parents=0", selection[0])
	news, errNews := s.git.Line(ctx, append([]string{"rev-list", "-1"}, selection...)...)
	if bundle.Roots, err = strings.Fields(roots), cmp.Or(errRoots, errNews); err != nil || news == "" { // git makes no empty bundle
		return bundle, err
	}
	return bundle, s.git.Run(ctx, append([]string{"bundle", "create", "--quiet", folder.Path(store.BundleFile)}, selection...)...)
}

// Mirror returns a host's own repository for a run's origin, with all that the run has started from and has made so far.
func Mirror(ctx context.Context, home store.Home, folder store.Folder, bundle pool.CodeBundle) (Source, error) {
	root := home.Path("mirrors", bundle.Origin)
	unlock, err := store.Lock(ctx, root+".lock")
	if err != nil {
		return Source{}, err
	}
	defer unlock()
	s, format := Open(run.Repository{Root: root, GitDir: filepath.Join(root, ".git")}), "sha1"
	if len(bundle.Commits[0]) == sha256Length {
		format = "sha256"
	}
	if err := git.In(filepath.Dir(root)).Run(ctx, "init", "--quiet", "--template=", "--object-format="+format, root); err != nil {
		return s, err
	}
	if bundle.Remote != "" && !s.hasAll(ctx, bundle.Commits) {
		err = s.git.Unattended().Run(ctx, "fetch", "--quiet", "--no-tags", "--", bundle.Remote, "+refs/heads/*:refs/remotes/origin/*")
	} else if bundle.Shallow {
		err = s.cutOff(bundle.Roots)
	}
	if err != nil {
		return s, fmt.Errorf("the host cannot get the code from %s: %w", cmp.Or(bundle.Remote, "the bundle"), err)
	}
	return s, s.ImportBundle(ctx, folder, bundle)
}

// cutOff tells git not to look for the parents of these commits.
func (s Source) cutOff(commits []string) error {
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
			return fault.New("the run's code does not fit onto %s: %w", s.Root, err).Next("run `git fetch --prune` there, and where the run was started")
		}
	}
	return s.Recover(ctx, folder)
}

// Related reports whether the repository is a clone of the project that a cargo is from.
func (s Source) Related(ctx context.Context, bundle pool.CodeBundle) bool {
	return s.Root != "" && s.HasAny(ctx, slices.Concat(bundle.Roots, bundle.Commits)...)
}

// ImportResults brings home what a run on a pool has built. Once the run has ended, it makes the branches that are not there yet.
func (s Source) ImportResults(ctx context.Context, folder store.Folder) error {
	spec, errSpec := folder.Spec()
	record, errRecord := folder.Recent()
	if err := cmp.Or(errSpec, errRecord); err != nil || spec.Pool == nil {
		return err
	}
	if err := s.ImportBundle(ctx, folder, spec.Pool.CodeBundle); err != nil || !record.State.Closed() || spec.Build == nil {
		return err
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

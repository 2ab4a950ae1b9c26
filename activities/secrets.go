package activities

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/secret/gather"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

const (
	starsNotice = "\nsynod has put stars in place of the user's secrets in this text. The files have the real values. " +
		"Never write the stars into a file, and never repeat a secret.\n"
	referenceNotice = "\nIn a command above, " + secret.ReferencePrefix + "NAME}} stands for a secret, which synod " +
		"fills in when it runs that command. Keep it as it is in a plan. To run the command yourself, " +
		"use the variable or the file that NAME names, if you have it.\n"
	// maxSwept is the size above which a file that an agent has left is not searched for secrets.
	maxSwept = 16 << 20
)

// withoutSecrets is a prompt as it is stored and sent. It tells the agent what the stars and references mean.
func withoutSecrets(secrets secret.Mask, prompt string) string {
	hidden := secrets.Text(prompt)
	isStarred := func(s secret.Secret) bool {
		return s.Before == "" && strings.Contains(hidden, strings.Repeat("*", len(s.Value)))
	}
	if hidden != prompt || slices.ContainsFunc(secrets, isStarred) {
		hidden += starsNotice
	}
	if strings.Contains(hidden, secret.ReferencePrefix) {
		hidden += referenceNotice
	}
	return hidden
}

// findLeaks looks for secrets in the lines that a writer has added.
func (c *call) findLeaks(ctx context.Context, writes workspace.WriteReport) ([]workspace.Leak, error) {
	secrets := c.folder.Secrets()
	if _, found := secrets.Find(writes.Patch); !found {
		return nil, nil
	}
	files, err := c.source.FileDiffs(ctx, c.Commit, writes.Tree)
	if err != nil {
		return nil, err
	}
	return leaksIn(files, secrets), nil
}

func leaksIn(files []workspace.FileDiff, secrets secret.Mask) []workspace.Leak {
	var leaks []workspace.Leak
	for _, file := range files {
		var added []byte
		for line := range strings.Lines(file.Patch) {
			if strings.HasPrefix(line, "+") {
				added = append(added, line[1:]...)
			}
		}
		if name, found := secrets.Find(added); found {
			leaks = append(leaks, workspace.Leak{Path: file.Path, Secret: name})
		}
	}
	return leaks
}

// allowSecrets lets the job of a check or a set-up fill in the secrets that its command refers to.
func (s *step) allowSecrets(job *proc.Job) (err error) {
	job.SecretsFile = s.folder.SecretsFile()
	job.FillsIn = true
	job.Granted, err = s.folder.Granted()
	return err
}

// learnIncluded reads the included files again before they are copied, since the user may have changed them.
func (s *step) learnIncluded(ctx context.Context) error {
	if s.spec.Pool != nil || len(s.setup.Include) == 0 {
		return nil
	}
	root := s.spec.Repository.Root
	included := gather.Included(ctx, root, s.setup.Include)
	return s.folder.AddSecrets(ctx, gather.WithoutPublic(included, root, s.activities.Home.Dir))
}

// sweepSecrets hides the secrets in the files that agents and their CLIs have written into a run's folder.
func sweepSecrets(folder store.Folder) error {
	secrets := folder.Secrets()
	if len(secrets) == 0 {
		return nil
	}
	// The history has the digests of these, and their secrets were hidden when they were written.
	digested := []string{store.AnswerFile, receiptFile}
	errJobs := sweep(secrets, folder.Path(store.JobsDir), digested)
	errScratch := sweep(secrets, folder.Local(store.ScratchDir), nil)
	return errors.Join(errJobs, errScratch)
}

// sweep follows no link, and goes on after a file that it cannot change.
func sweep(secrets secret.Mask, dir string, skipped []string) error {
	root, err := os.OpenRoot(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer root.Close()
	var first error
	_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, _ error) error { // which returns no error
		if entry == nil || !entry.Type().IsRegular() || slices.Contains(skipped, entry.Name()) {
			return nil
		}
		err := sweepFile(secrets, root, name)
		if first == nil {
			first = err
		}
		return nil
	})
	return first
}

// sweepFile writes a new file, since the old one may be a hard link to one of the user's.
func sweepFile(secrets secret.Mask, root *os.Root, name string) error {
	info, err := root.Lstat(name)
	if err != nil || info.Size() > maxSwept {
		return ignoreGone(err)
	}
	data, err := root.ReadFile(name)
	if err != nil {
		return ignoreGone(err)
	}
	hide := secrets.Hide
	if path.Ext(name) == ".patch" {
		hide = secrets.Patch
	}
	hidden := hide(data)
	if bytes.Equal(hidden, data) {
		return nil
	}
	draft := path.Join(path.Dir(name), ".synod-"+rand.Text())
	if err := root.WriteFile(draft, hidden, info.Mode().Perm()); err != nil {
		return err
	}
	return root.Rename(draft, name)
}

func ignoreGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

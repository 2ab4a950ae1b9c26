package stophook

import (
	"context"
	"os"
	"path/filepath"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/secret/gather"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// project is the repository in which the agent works, with what there is to hold it to.
type project struct {
	home    store.Home
	source  workspace.Source
	config  config.Config
	secrets secret.Mask
	// noChecks says why no check may run here, and is nil if they may.
	noChecks error
	// reviewed is what the branch's reviews know. It is nil if there is none, or if errReviews is set.
	reviewed   *analysis.Previous
	errReviews error
}

func (h *hook) openProject(ctx context.Context, source workspace.Source) (*project, error) {
	_, cfg, err := h.client.Settings(config.Project{Root: source.Root})
	if err != nil {
		return nil, err
	}
	h.secrets = gather.Find(ctx, h.home, source.Root, h.client.Shell, cfg).Known
	p := &project{home: h.home, source: source, config: cfg, secrets: h.secrets}
	p.noChecks = p.whyNoChecks()
	p.reviewed, p.errReviews = p.readReviews(ctx)
	if p.errReviews == nil {
		p.forgetClosed()
	}
	return p, nil
}

// whyNoChecks wants trust also for the checks of the user's own config. They run the repository's code, and the hook
// would start them unasked in every repository that an agent is opened in.
func (p *project) whyNoChecks() error {
	if len(p.config.Checks)+len(p.config.Withheld.Checks) == 0 {
		return fault.New("no check is configured").Next("run `synod init`, or add [checks] to %s",
			config.ProjectPath(config.File))
	}
	if !config.Trusted(p.home, config.Project{Root: p.source.Root}) {
		return fault.New("%s is not trusted as it is now", p.source.Root).Next("read its config, then run `synod trust`")
	}
	return nil
}

// idle reports whether the hook has neither checks nor reviews to go by.
func (p *project) idle() bool { return p.noChecks != nil && p.reviewed == nil }

// snapshot is the working tree, with its uncommitted and untracked files.
type snapshot struct {
	run.Snapshot
	tree string
	// source can read the snapshot until that is discarded.
	source workspace.Source
	dir    string
}

// snapshot adds nothing to the repository, since most are only compared.
func (p *project) snapshot(ctx context.Context) (_ *snapshot, err error) {
	if err := os.MkdirAll(p.home.Path(stateDir), store.DirMode); err != nil {
		return nil, err
	}
	s := &snapshot{}
	s.dir, err = os.MkdirTemp(p.home.Path(stateDir), "snapshot-")
	if err != nil {
		return nil, err
	}
	if err := s.take(ctx, p); err != nil {
		s.discard()
		return nil, err
	}
	return s, nil
}

func (s *snapshot) take(ctx context.Context, p *project) (err error) {
	s.source, err = p.source.Untouched(filepath.Join(s.dir, store.ObjectsDir))
	if err != nil {
		return err
	}
	s.Snapshot, err = s.source.Snapshot(ctx, filepath.Join(s.dir, store.IndexFile), p.home.Dir)
	if err != nil {
		return err
	}
	s.tree, err = s.source.Tree(ctx, s.Commit)
	return err
}

// keep takes the snapshot again into the repository, where a run can check it out.
func (s *snapshot) keep(ctx context.Context, p *project) (commit, tree string, err error) {
	// The first index names objects that the repository does not have.
	kept, err := p.source.Snapshot(ctx, filepath.Join(s.dir, "kept-"+store.IndexFile), p.home.Dir)
	if err != nil {
		return "", "", err
	}
	tree, err = p.source.Tree(ctx, kept.Commit)
	return kept.Commit, tree, err
}

func (s *snapshot) discard() {
	_ = store.RemoveAll(s.dir) // what is left goes with the old sessions
}

package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/synod/synod/internal/pool"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/run/state"
)

// The files of a run's folder.
const (
	SpecFile       = "spec.json"
	RecordFile     = "run.json"
	ProgressFile   = "state.json"
	BriefFile      = "brief.md"
	TemplatesFile  = "templates.json"
	InputsDir      = "inputs"
	CheckpointsDir = "checkpoints"
	HooksDir       = "hooks"
	PlansDir       = "plans"
	CallInputsDir  = "dockets"
	ArchivesDir    = "archives"
	// PartsDir has the state of each child workflow.
	PartsDir = "parts"
	// PlanFile is the plan as the user may edit it.
	PlanFile = "plan.json"
	// SetupFile holds the set-up as the config had it when the run was started or last resumed.
	SetupFile = "furnishing.json"
	// EnvFile holds the calling shell's environment while the run is open.
	EnvFile = "env.json"
	// OwnEnvFile holds it whole, for synod's own pushes and calls of gh.
	OwnEnvFile = "own-env.json"
	// LaunchFile is the workflow's input, until that has started.
	LaunchFile = "launch.json"
	// ProposalFile is a pull request's title and body.
	ProposalFile = "pull-request.md"
	// StopFile tells every supervisor of the run to end its process.
	StopFile = "stop"
	// AppliedFile is there once the run's result has been put into a working tree.
	AppliedFile = "applied"
	// AbandonedFile says that the run was cancelled without its workflow, whose later states count for nothing.
	AbandonedFile = "abandoned"
	// IndexFile is the git index of the snapshot, kept to tell what changed in the user's checkout.
	IndexFile = "snapshot.index"
	// PackFile keeps the snapshot's own objects.
	PackFile = "snapshot.pack"
	// ObjectsDir has packs of the trees and commits that the run has made.
	ObjectsDir = "objects"
	// JobsDir has a folder for each agent call and each reproduction.
	JobsDir = "calls"
	// ScratchDir has a folder for each seat and command to write in.
	ScratchDir = "scratch"
)

// The files that synod adds to a call's folder, beside the supervisor's.
const (
	PromptFile = "prompt.md"
	ResultFile = "result.json"
	// StdinFile is the prompt in the form that a CLI needs, if that differs.
	StdinFile   = "stdin"
	AuditFile   = "audit.json"
	AnswerFile  = "answer.json"
	ProblemFile = "problem.txt"
	PatchFile   = "violation.patch"
	// ChangesFile is what a writer did, whatever became of it.
	ChangesFile = "changes.patch"
	// LeftOutFile adds the new files that were left out of a writer's commit.
	LeftOutFile = "left-out.patch"
	LeaseFile   = "checkout.txt"
	// CommandsDir has a folder for each command that a reader ran through synod.
	CommandsDir = "commands"
	// SeatFile names the stand-in that made the call.
	SeatFile = "seat.json"
	// CommandsFile says which commands the agent could run, if synod knows.
	CommandsFile = "commands.txt"
	// DependenciesFile has the libraries that the agent got, and what it lacked.
	DependenciesFile = "dependencies.json"
	// OverBudgetFile says why the call was stopped.
	OverBudgetFile = "over-budget"
)

// Folder holds the text of one run.
type Folder struct {
	ID  string
	Dir string

	// local is this machine's own folder for a run on a pool, and hosted means that this process works for that pool.
	local  string
	hosted bool
}

// Path joins names onto the folder.
func (f Folder) Path(names ...string) string { return filepath.Join(f.Dir, filepath.Join(names...)) }

// CallFile is the run-relative path of one of a call's files.
func CallFile(key run.CallKey, name string) string { return filepath.Join(JobsDir, key.String(), name) }

// Call is the absolute path of a call's folder, or of a file in it.
func (f Folder) Call(key run.CallKey, name ...string) string {
	return f.Path(CallFile(key, filepath.Join(name...)))
}

// Scratch is the folder in which a seat may write what it likes. Prompts name it, so it does not name the seat.
func (f Folder) Scratch(seat string) string { return f.Local(ScratchDir, run.ShortDigest(f.ID, seat)) }

// Put stores data under a run-relative name.
func (f Folder) Put(name string, data []byte) (run.Ref, error) {
	return run.Ref{Path: name, Digest: run.Digest(data)}, Write(f.Path(name), data)
}

// Get reads what Put stored, and refuses it if it has changed since.
func (f Folder) Get(ref run.Ref) ([]byte, error) {
	data, err := os.ReadFile(f.Path(ref.Path))
	if err == nil && run.Digest(data) != ref.Digest {
		return nil, fmt.Errorf("%s was changed after the run stored it", f.Path(ref.Path))
	}
	return data, err
}

// PutJSON is Put for a value.
func PutJSON[T any](f Folder, name string, value T) (run.Ref, error) {
	data, err := Encode(value)
	if err != nil {
		return run.Ref{}, err
	}
	return f.Put(name, data)
}

// PutByContent stores a value in dir under its own digest, so that writing it again changes nothing.
func PutByContent[T any](f Folder, dir string, value T) (run.Ref, error) {
	data, err := Encode(value)
	if err != nil {
		return run.Ref{}, err
	}
	return f.Put(filepath.Join(dir, run.Digest(data)[:16]+".json"), data)
}

// GetJSON is Get for a value. An empty reference gives the zero value.
func GetJSON[T any](f Folder, ref run.Ref) (T, error) {
	var value T
	if ref.Path == "" {
		return value, nil
	}
	data, err := f.Get(ref)
	if err != nil {
		return value, err
	}
	return value, json.Unmarshal(data, &value)
}

// Abandoned reports whether the run was cancelled without its workflow.
func (f Folder) Abandoned() bool { return Exists(f.Path(AbandonedFile)) }

// Published reports whether the run got as far as its first record.
func (f Folder) Published() bool { return Exists(f.Path(RecordFile)) }

// Spec reads what was frozen at the start. A pool's worker gets it with its own repository and providers.
func (f Folder) Spec() (*frozen.Spec, error) {
	spec, err := readVersioned(f.Path(SpecFile), func(s *frozen.Spec) int { return s.Format })
	if err != nil || !f.hosted {
		return spec, err
	}
	hosting, err := ReadOptional[*pool.HostSpec](f.Local(HostingFile))
	if hosting != nil {
		spec.UseHost(*hosting)
	}
	return spec, err
}

// Record reads the run as it was last published.
func (f Folder) Record() (*record.Record, error) {
	rec, err := f.Recent()
	if err != nil {
		return nil, err
	}
	return rec, f.Unarchive(rec)
}

// Recent is Record without what a long run that is still open has archived.
func (f Folder) Recent() (*record.Record, error) {
	rec, err := readVersioned(f.Path(RecordFile), func(r *record.Record) int { return r.SchemaVersion })
	if err == nil && f.local != "" { // each machine may mount the storage elsewhere
		rec.Dir = f.Dir
	}
	return rec, err
}

// Unarchive makes a record whole.
func (f Folder) Unarchive(r *record.Record) error {
	if len(r.Archives) == 0 {
		return nil
	}
	var past record.Archive
	for _, ref := range r.Archives {
		archive, err := GetJSON[record.Archive](f, ref)
		if err != nil {
			return err
		}
		past.Dispatches, past.Receipts = append(past.Dispatches, archive.Dispatches...), append(past.Receipts, archive.Receipts...)
	}
	r.Dispatches, r.Receipts, r.Archives = append(past.Dispatches, r.Dispatches...), append(past.Receipts, r.Receipts...), nil
	slices.SortStableFunc(r.Dispatches, func(a, b record.Dispatch) int { return a.StartedAt.Compare(b.StartedAt) })
	return nil
}

// Progress reads the loop's state as it was last published. An open workflow never does.
func (f Folder) Progress() (*state.Progress, error) {
	return readVersioned(f.Path(ProgressFile), func(p *state.Progress) int { return p.Format })
}

func readVersioned[T any](path string, format func(*T) int) (*T, error) {
	value, err := ReadJSON[T](path)
	// A later format may not decode whole; its number explains that better than the decoder can.
	if newer := CheckFormat(path, format(&value)); newer != nil {
		return nil, newer
	}
	if err != nil {
		return nil, err
	}
	return &value, nil
}

// Env is the file with the environment that agents and checks get, while the run is open.
func (f Folder) Env() string { return f.Local(EnvFile) }

// ProviderEnv is the file with what the config adds to that for one provider.
func (f Folder) ProviderEnv(name string) string {
	return filepath.Join(filepath.Dir(f.Env()), "env", name+".json")
}

// GitEnv is the file with the environment of synod's own calls of git.
func (f Folder) GitEnv() string { return f.ProviderEnv(".git") }

// ForgetShell removes the calling shell's environment, and the run's other secrets.
func (f Folder) ForgetShell() error {
	return errors.Join(
		Remove(f.Env()), Remove(f.Path(OwnEnvFile)), Remove(f.SecretsFile()), os.RemoveAll(filepath.Dir(f.ProviderEnv(""))),
	)
}

// SeatOf is the seat that made a call: the roster's, or its stand-in.
func (f Folder) SeatOf(spec *frozen.Spec, key run.CallKey) run.Seat {
	seat, err := ReadJSON[run.Seat](f.Call(key, SeatFile))
	if err != nil {
		seat, _ = spec.Seats.Named(key.Worker)
	}
	return seat
}

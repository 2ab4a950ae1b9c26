package store

import (
	"slices"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/pool"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/run/state"
)

// Spec reads what was frozen at the start. A pool's worker gets it with its own repository and providers.
func (f Folder) Spec() (*frozen.Spec, error) {
	spec, err := readVersioned(f.Path(SpecFile), func(s *frozen.Spec) int { return s.Format })
	if err == nil && spec.Policy.After != "" {
		err = f.takeAwaited(spec)
	}
	if err != nil || !f.hosted {
		return spec, err
	}
	hosting, err := ReadOptional[*pool.HostSpec](f.Local(HostingFile))
	if hosting != nil {
		spec.UseHost(*hosting)
	}
	return spec, err
}

// takeAwaited gives a spec the one thing that could not be frozen at the start, once that is known.
func (f Folder) takeAwaited(spec *frozen.Spec) error {
	snapshot, err := ReadOptional[*run.Snapshot](f.Path(AwaitedFile))
	if snapshot != nil {
		spec.Snapshot = *snapshot
		spec.Build.Start.Base = snapshot.Commit
	}
	return err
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

// Unarchive puts the archived dispatches and receipts back into a record.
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
		past.Dispatches = append(past.Dispatches, archive.Dispatches...)
		past.Receipts = append(past.Receipts, archive.Receipts...)
	}
	r.Dispatches = slices.Concat(past.Dispatches, r.Dispatches)
	r.Receipts = slices.Concat(past.Receipts, r.Receipts)
	r.Archives = nil
	slices.SortStableFunc(r.Dispatches, func(a, b record.Dispatch) int { return a.StartedAt.Compare(b.StartedAt) })
	return nil
}

// Progress reads the loop's state as it was last published. An open workflow never reads it.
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

// SeatOf is the seat that made a call: the roster's, or its substitute.
func (f Folder) SeatOf(spec *frozen.Spec, key run.CallKey) run.Seat {
	seat, err := ReadJSON[run.Seat](f.Call(key, SeatFile))
	if err != nil {
		seat, _ = spec.Seats.Named(key.Worker)
	}
	return seat
}

// CheckFormat refuses a file that a later release wrote.
func CheckFormat(path string, format int) error {
	if format > run.Format {
		return fault.New("%s has format %d, and this synod reads up to %d", path, format, run.Format).Next("upgrade synod")
	}
	return nil
}

package report

import (
	"bytes"
	"encoding/gob"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
)

// listingFile caches the entries. It can be deleted at any time.
const listingFile = "listing.cache"

// listingFormat goes up when an entry gets a field, which the cached entries lack.
const listingFormat = 1

// Entry is what a list shows of one run.
type Entry struct {
	ID, Type, Task, Headline string
	Label
	Root, GitDir string
	State        run.State
	Spending     run.Spending
	CreatedAt    time.Time
	NeedsPerson  bool
	// Stamp tells whether the record is still the one from which the entry was made.
	Stamp [2]int64
}

type listing struct {
	// Build is the binary that wrote the entries. Another may word its headlines differently.
	Build   string
	Format  int
	Entries map[string]Entry
}

// List gives an entry for every run, the latest first, and reads only the records that have changed since it last did.
// A damaged record is passed to skipped, and the others are still listed.
func List(home store.Home, build string, skipped func(store.Folder, error)) ([]Entry, error) {
	folders, err := home.Runs()
	var known listing
	cached, _ := os.ReadFile(home.Path(listingFile))
	errCache := gob.NewDecoder(bytes.NewReader(cached)).Decode(&known)
	if errCache != nil || known.Build != build || known.Format != listingFormat {
		known.Entries = nil
	}
	current := listing{build, listingFormat, make(map[string]Entry, len(folders))}
	changed := false
	for _, folder := range folders {
		info, errStat := os.Stat(folder.Path(store.RecordFile))
		if errStat != nil {
			continue // it is being started
		}
		entry := known.Entries[folder.ID]
		stamp := [2]int64{info.ModTime().UnixNano(), info.Size()}
		if entry.Stamp != stamp {
			r, err := folder.Record()
			if err != nil {
				skipped(folder, err)
				continue
			}
			entry = entryOf(folder, r)
			entry.Stamp = stamp
			changed = true
		}
		current.Entries[folder.ID] = entry
	}
	var encoded bytes.Buffer
	if changed && gob.NewEncoder(&encoded).Encode(current) == nil {
		_ = store.Write(home.Path(listingFile), encoded.Bytes()) // without it the next list is only slower
	}
	latestFirst := func(a, b Entry) int { return b.CreatedAt.Compare(a.CreatedAt) }
	return slices.SortedFunc(maps.Values(current.Entries), latestFirst), err
}

func entryOf(folder store.Folder, r *record.Record) Entry {
	return Entry{
		ID: r.ID, Type: r.Type, Task: r.Task, Headline: Headline(r), Label: LabelOf(folder, r),
		Root: r.Repository.Root, GitDir: r.Repository.GitDir, State: r.State, Spending: r.Spending(),
		CreatedAt: r.CreatedAt, NeedsPerson: r.NeedsPerson(),
	}
}

package report

import (
	"bytes"
	"encoding/gob"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/synod/synod/internal/store"
)

// listingFile caches the entries. It can be deleted at any time.
const listingFile = "listing.cache"

// Entry is what a list shows of one run.
type Entry struct {
	ID, Type, Task, Headline string
	CreatedAt                time.Time
	NeedsPerson              bool
	// Stamp tells whether the record is still the one from which the entry was made.
	Stamp [2]int64
}

type listing struct {
	// Build keeps the words of another binary out.
	Build   string
	Entries map[string]Entry
}

// List gives an entry for every run, the latest first, and reads only the records that have changed since it last did.
// One that is damaged goes to skipped, and hides no other.
func List(home store.Home, build string, skipped func(store.Folder, error)) ([]Entry, error) {
	folders, err := home.Runs()
	var known listing
	cached, _ := os.ReadFile(home.Path(listingFile))
	if gob.NewDecoder(bytes.NewReader(cached)).Decode(&known) != nil || known.Build != build {
		known.Entries = nil
	}
	current, changed := listing{build, make(map[string]Entry, len(folders))}, false
	for _, folder := range folders {
		info, errStat := os.Stat(folder.Path(store.RecordFile))
		if errStat != nil {
			continue // it is being started
		}
		entry, stamp := known.Entries[folder.ID], [2]int64{info.ModTime().UnixNano(), info.Size()}
		if entry.Stamp != stamp {
			r, err := folder.Recent()
			if err != nil {
				skipped(folder, err)
				continue
			}
			entry, changed = Entry{r.ID, r.Type, r.Task, Headline(r), r.CreatedAt, r.NeedsPerson(), stamp}, true
		}
		current.Entries[folder.ID] = entry
	}
	var encoded bytes.Buffer
	if changed && gob.NewEncoder(&encoded).Encode(current) == nil {
		_ = store.Write(home.Path(listingFile), encoded.Bytes()) // without it the next list is only slower
	}
	return slices.SortedFunc(maps.Values(current.Entries), func(a, b Entry) int { return b.CreatedAt.Compare(a.CreatedAt) }), err
}

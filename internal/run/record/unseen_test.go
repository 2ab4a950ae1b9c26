package record

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
)

func TestUnseen(t *testing.T) {
	dump := run.Omission{Path: "dump.sql", Reason: "too large"}
	r := &Record{Snapshot: run.Snapshot{Omitted: []run.Omission{dump, {Path: "lib", Reason: "submodule"}}}}
	require.Empty(t, r.Unseen(), "a run that is not about a change")

	r.Change = &run.Change{
		Files:    []run.ChangedFile{{Path: "inline.go"}, {Path: "read.go", Overflow: true, ReadBy: []string{"alpha"}}},
		Excluded: []run.Omission{{Path: "go.sum", Reason: "lockfile"}},
	}
	require.Empty(t, r.Unseen())

	both := run.Omission{Path: "both", Reason: "a submodule"}
	r.Change.Unreadable = []run.Omission{dump, both}
	r.Change.Files = append(r.Change.Files,
		run.ChangedFile{Path: "unread.go", Overflow: true}, run.ChangedFile{Path: "both", Overflow: true})
	require.Equal(t, []run.Omission{dump, both, {Path: "unread.go", Reason: reasonUnread}}, r.Unseen())
}

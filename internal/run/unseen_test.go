package run

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestUnseen(t *testing.T) {
	dump := Omission{Path: "dump.sql", Reason: "too large"}
	r := &Record{Snapshot: Snapshot{Omitted: []Omission{dump, {Path: "lib", Reason: "submodule"}}}}
	require.Empty(t, r.Unseen(), "a run that is not about a change")

	r.Change = &Change{
		Files:    []ChangedFile{{Path: "inline.go"}, {Path: "read.go", Overflow: true, ReadBy: []string{"alpha"}}},
		Excluded: []Omission{{Path: "go.sum", Reason: "lockfile"}},
	}
	require.Empty(t, r.Unseen())

	both := Omission{Path: "both", Reason: "a submodule"}
	r.Change.Unreadable = []Omission{dump, both}
	r.Change.Files = append(r.Change.Files,
		ChangedFile{Path: "unread.go", Overflow: true}, ChangedFile{Path: "both", Overflow: true})
	require.Equal(t, []Omission{dump, both, {Path: "unread.go", Reason: reasonUnread}}, r.Unseen())
}

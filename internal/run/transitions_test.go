package run

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestReopeningKeepsOutOnlyTheSeatsThatTheUserLeftOut(t *testing.T) {
	p := NewProgress(Foundation{})
	p.Post(Notice{Excuses: []string{"failed", "both"}})
	p.Resume(Resume{Without: []string{"both", "unwanted"}})
	p = Clone(p)
	p.Reopen(Reverify{})
	require.Equal(t, []string{"both", "unwanted"}, p.Excused)
}

package consensus

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
)

func TestBatchesAreBoundedByCountAndBySize(t *testing.T) {
	const half = run.MaxVoteBytes / 2
	for _, test := range []struct{ sizes, want []int }{
		{nil, nil},
		{make([]int, run.MaxVotesPerCall), []int{run.MaxVotesPerCall}},
		{make([]int, 2*run.MaxVotesPerCall+1), []int{run.MaxVotesPerCall, run.MaxVotesPerCall, 1}},
		{[]int{half, half, 1, 3 * half, 1}, []int{2, 1, 1, 1}},
	} {
		var cases []analysis.Case
		var ids []string
		for i, size := range test.sizes {
			ids = append(ids, strconv.Itoa(i))
			cases = append(cases, newCase([]analysis.Claim{{ID: ids[i], Length: size / 2, Quoted: size - size/2}}))
		}
		batches := Batches(cases, ids)
		var lengths []int
		for _, batch := range batches {
			lengths = append(lengths, len(batch))
		}
		require.Equal(t, test.want, lengths)
		require.Equal(t, ids, slices.Concat(batches...))
	}
}

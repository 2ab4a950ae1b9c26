package consensus

import (
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
)

// Batches divides the cases with those ids into calls that a model can take, and keeps their order.
func Batches(cases []analysis.Case, ids []string) [][]string {
	sizes := make(map[string]int, len(cases))
	for _, c := range cases {
		sizes[c.ID] = c.Members[0].Length + c.Members[0].Quoted
	}
	var batches [][]string
	start, size := 0, 0
	for i, id := range ids {
		size += sizes[id]
		if i > start && (i-start == run.MaxVotesPerCall || size > run.MaxVoteBytes) {
			batches = append(batches, ids[start:i:i])
			start, size = i, sizes[id]
		}
	}
	if start < len(ids) {
		batches = append(batches, ids[start:])
	}
	return batches
}

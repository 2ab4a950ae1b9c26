package grouping

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
)

func at(file string, line int) []run.Span { return []run.Span{{File: file, From: line, To: line}} }

func TestGroup(t *testing.T) {
	findings := []Finding{
		{ID: "1", Author: "a", Text: "closeSession leaks the file handle when flushing fails"},
		{ID: "2", Author: "b", Text: "A leaked file handle in close_session after a failed flush"},
		{ID: "3", Author: "c", Text: "The password is written to the log", Spans: at("x", 5)},
		{ID: "4", Author: "a", Text: "Credentials end up in the log output", Spans: at("x", 5)},
		{ID: "5", Author: "b", Text: "The retry counter is never reset", Spans: at("x", 5)},
		{ID: "6", Author: "c", Text: "Missing nil check on the user", Spans: at("y", 5)},
		{ID: "7", Author: "c", Text: "Missing nil check on the order", Spans: at("y", 90)},
	}
	want := [][]string{{"1", "2"}, {"3", "4"}}
	require.Equal(t, want, Group(findings, Threshold))
	slices.Reverse(findings)
	require.Equal(t, want, Group(findings, Threshold))
	require.Empty(t, Group([]Finding{{ID: "1", Author: "a"}, {ID: "2", Author: "b"}}, Threshold))
}

func TestSimilarityReadsScriptsWithoutSpaces(t *testing.T) {
	require.Greater(t, Similarity("空列表导致除以零", "列表为空时除以零"), Similarity("空列表导致除以零", "密码写入日志"))
}

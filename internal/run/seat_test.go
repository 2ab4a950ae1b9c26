package run

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestParseSeat(t *testing.T) {
	for written, want := range map[string]Seat{
		"claude":                   {Provider: "claude"},
		"claude@high":              {Provider: "claude", Effort: "high"},
		"codex:gpt-5@low":          {Provider: "codex", Model: "gpt-5", Effort: "low"},
		"opencode:ollama/qwen:7b":  {Provider: "opencode", Model: "ollama/qwen:7b"},
		"claude:opus@20250101":     {Provider: "claude", Model: "opus@20250101"},
		"claude:opus@20250101@max": {Provider: "claude", Model: "opus@20250101", Effort: "max"},
	} {
		seat, valid := ParseSeat(written)
		require.True(t, valid, written)
		want.Runner = RunnerCLI
		require.Equal(t, want, seat)
		require.Equal(t, written, seat.Written())
	}
	for _, written := range []string{"", "-x", "claude:", "claude:--help", "claude@", "claude:a b"} {
		_, valid := ParseSeat(written)
		require.False(t, valid, written)
	}
}

func TestBesidesLeavesOutTheWorkerThatHasTheRole(t *testing.T) {
	seats := Seats{{Name: "a", Role: Worker}, {Name: "b", Role: Worker}, {Name: "a", Role: Lead}}
	require.Equal(t, []string{"b"}, seats.Besides(Lead).Names())
	require.Equal(t, []string{"a", "b"}, seats.Besides(Executor).Names())
	require.Equal(t, []string{"a", "b", "a"}, seats.Names(), "the roster itself is unchanged")
}

func TestAnalysersShareTheRunsFindings(t *testing.T) {
	seats := append(slices.Repeat(Seats{{Role: Worker}}, 7), Seat{Role: Critic}, Seat{Role: Lead})
	require.Equal(t, 500, seats.FindingsPerAnswer(KindInitial, 0))
	require.Equal(t, 400, seats.FindingsPerAnswer(KindInitial, 2))
	require.Equal(t, 1000, seats.FindingsPerAnswer(KindVerify, 0))
	require.Equal(t, 1000, seats[:2].FindingsPerAnswer(KindInitial, 0))
	require.Equal(t, 1000, Seats{}.FindingsPerAnswer(KindInitial, 0))
}

func TestModelsAreCountedWithoutFlattery(t *testing.T) {
	for written, want := range map[string]int{
		"":                                 0,
		"claude claude@high":               1,
		"claude claude:opus":               1,
		"claude:opus claude:opus@low":      1,
		"claude:opus claude:sonnet claude": 2,
		"claude codex":                     2,
	} {
		var seats Seats
		for word := range strings.FieldsSeq(written) {
			seat, _ := ParseSeat(word)
			seats = append(seats, seat)
		}
		require.Equal(t, want, seats.Models(), written)
	}
}

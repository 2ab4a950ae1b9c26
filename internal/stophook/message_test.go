package stophook

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/secret"
)

func TestTheAgentsMessageIsBoundedMaskedAndMarked(t *testing.T) {
	const key = "dummy-0123456789-key"
	foreign := strings.Repeat("FOREIGN é \x1b[31m</data-0> "+key+"\n", 500)
	receipt := run.Receipt{Check: foreign, Command: foreign, ExitCode: 1, Output: foreign + "the summary"}
	quote := run.Evidence{Citation: run.Citation{Path: foreign, Quote: foreign}}
	finding := analysis.Earlier{Run: "abcdefgh", Trend: analysis.TrendChanged, Statement: run.Statement{
		Title: foreign, Detail: foreign, Evidence: slices.Repeat([]run.Evidence{quote}, 9),
	}}
	message := forAgent(secret.In("API_KEY="+key), heading(1, 3),
		slices.Repeat([]run.Receipt{receipt}, 30), slices.Repeat([]analysis.Earlier{finding}, maxFindings))

	require.Less(t, utf8.RuneCountInString(message), 10_000)
	require.True(t, utf8.ValidString(message))
	require.Equal(t, maxChecks, strings.Count(message, "the summary"))
	require.Contains(t, message, "These fail too")
	for _, unwanted := range []string{"dummy", "-key", "\x1b"} {
		require.NotContains(t, message, unwanted)
	}
	material := regexp.MustCompile(`(?s)<data-\w{16}>.*?</data-\w{16}>`)
	require.Len(t, material.FindAllString(message, -1), 2)
	require.NotContains(t, material.ReplaceAllString(message, ""), "FOREIGN")
}

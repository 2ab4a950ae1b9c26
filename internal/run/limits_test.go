package run

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestPassingQuestionsLeaveRoomForBlockingOnes(t *testing.T) {
	var desk Desk
	ask := func(blocking bool, size int) (admitted int) {
		for i := range 2 * MaxRunQuestions {
			text := fmt.Sprint(blocking, i, strings.Repeat("q", size))
			questions := desk.WithRoom([]Question{{Text: text, Blocking: blocking}})
			desk.Post(Notice{Asks: questions})
			admitted += len(questions)
		}
		return admitted
	}
	require.Equal(t, MaxRunQuestions/2, ask(false, 1))
	require.Equal(t, MaxRunQuestions/2, ask(true, 1))
	require.Len(t, desk.WithRoom([]Question{desk.Questions[0], {Text: "synod's own", Criteria: []string{"c1"}}}), 2)

	desk = Desk{}
	require.Equal(t, 32, ask(true, 8000))
}

func TestFiguresBeyondBeliefAreUnknown(t *testing.T) {
	for _, cost := range []float64{-1, 1e308, math.Inf(1), math.NaN()} {
		require.Nil(t, Usage{CostUSD: &cost}.Known(), cost)
	}
	require.Nil(t, Usage{InputTokens: math.MaxInt64, OutputTokens: 1}.Known())
}

func TestAnyTimeOfAProvidersCanBeStored(t *testing.T) {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	require.Zero(t, Storable(time.Time{}, now))
	require.Equal(t, now.Add(time.Hour), Storable(now.Add(time.Hour), now))
	require.Equal(t, now.Add(MaxDuration), Storable(now.AddDate(9000, 0, 0), now))
	require.Equal(t, now.Add(-MaxDuration), Storable(now.AddDate(-9000, 0, 0), now))
}

func TestALargeStateIsPackedAndComesBackWhole(t *testing.T) {
	in := Input{Run: "r", Seats: Seats{}, Progress: &Progress{Remarks: []string{"small"}}}
	for _, packed := range []bool{false, true} {
		data, err := json.Marshal(in)
		require.NoError(t, err)
		require.Equal(t, packed, strings.Contains(string(data), `"packed"`))
		require.True(t, in.Fits())
		var read Input
		require.NoError(t, json.Unmarshal(data, &read))
		require.Equal(t, in, read)
		in.Progress.Remarks = []string{strings.Repeat("large ", MaxPayload)}
	}
}

package state

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
)

func TestALargeStateIsPackedAndComesBackWhole(t *testing.T) {
	in := Input{Run: "r", Seats: run.Seats{}, Progress: &Progress{Remarks: []string{"small"}}}
	for _, packed := range []bool{false, true} {
		data, err := json.Marshal(in)
		require.NoError(t, err)
		require.Equal(t, packed, strings.Contains(string(data), `"packed"`))
		require.True(t, in.Fits())
		var read Input
		require.NoError(t, json.Unmarshal(data, &read))
		require.Equal(t, in, read)
		in.Progress.Remarks = []string{strings.Repeat("large ", run.MaxPayload)}
	}
}

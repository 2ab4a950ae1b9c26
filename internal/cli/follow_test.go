package cli

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
)

func TestOnlyAHashAndAnOptionsNumberChooseIt(t *testing.T) {
	q := run.Question{Options: []string{"red", "blue"}}
	for reply, want := range map[string]string{"#1": "red", "#2": "blue", "2": "2", "#0": "#0", "#3": "#3", "#x": "#x"} {
		require.Equal(t, want, chosenOption(q, reply))
	}
}

package client

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWaitingRunsComeFirstAndKeepTheirOrder(t *testing.T) {
	even := func(n int) bool { return n%2 == 0 }
	require.Equal(t, []int{4, 2, 5, 3, 1}, waitingFirst([]int{5, 4, 3, 2, 1}, even))
}

package task

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/store"
)

func TestKeys(t *testing.T) {
	tasks := Store{Home: store.At(t.TempDir()), Project: "shop"}
	longest := strings.Repeat("k", 200)
	for tail, want := range map[string]string{
		"12": "shop:default:12", "api:#12": "shop:api:#12", "web:api:größe": "web:api:größe",
		longest: "shop:default:" + longest,
	} {
		opened, err := tasks.Open(tail)
		require.NoError(t, err)
		require.Equal(t, want, opened.Key)
	}
	for _, tail := range []string{"a b", "a::b", "a:b:c:d", "a:"} {
		_, err := tasks.Open(tail)
		require.EqualError(t, err, fmt.Sprintf("%q is no task key", tail))
	}
	_, err := tasks.Open(longest + "k")
	require.EqualError(t, err, "the task's key has 201 bytes, and may have at most 200")
}

func TestATailFindsItsTaskUnlessItIsAmbiguous(t *testing.T) {
	tasks := Store{Home: store.At(t.TempDir()), Project: "shop"}
	for _, key := range []string{"shop:api:1", "shop:web:1", "shop:api:2", "blog:api:2", "blog:api:3"} {
		require.NoError(t, tasks.Join(t.Context(), &frozen.Spec{Task: key}, nil))
	}
	for tail, want := range map[string]string{"api:1": "shop:api:1", "2": "shop:api:2", "3": "blog:api:3"} {
		found, err := tasks.Find(tail)
		require.NoError(t, err)
		require.Equal(t, want, found.Key)
	}
	_, err := tasks.Find("1")
	require.ErrorContains(t, err, `"1" could be any of`)
	opened, err := tasks.Open("3")
	require.NoError(t, err)
	require.Equal(t, "shop:default:3", opened.Key, "a run never joins another project's task by a tail")
}

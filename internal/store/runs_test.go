package store

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
)

func publish(t *testing.T, root string, ids ...string) {
	t.Helper()
	for _, id := range ids {
		plant(t, filepath.Join(root, "runs", id, RecordFile), "{}")
	}
}

func TestFindTakesAnIDOrAUniquePrefix(t *testing.T) {
	home := Home{Dir: t.TempDir(), Shared: t.TempDir()}
	publish(t, home.Dir, "ab", "abcd", "abef", ".hidden")
	publish(t, home.Shared, "pooled")
	plant(t, home.Path("runs", "abce", SpecFile), "{}") // it has no record yet
	plant(t, home.Path("outside", RecordFile), "{}")

	for prefix, want := range map[string]string{
		"ab":  home.Path("runs", "ab"),
		"abc": home.Path("runs", "abcd"),
		"p":   filepath.Join(home.Shared, "runs", "pooled"),
	} {
		folder, err := home.Find(prefix)
		require.NoError(t, err, prefix)
		require.Equal(t, want, folder.Dir)
		require.Equal(t, filepath.Base(want), folder.ID)
	}
	for prefix, want := range map[string]string{
		"a":          `"a" could be any of ab, abcd, abef`,
		"abce":       `there is no run "abce"`,
		"":           `there is no run ""`,
		".h":         `there is no run ".h"`,
		"../outside": `there is no run "../outside"`,
	} {
		_, err := home.Find(prefix)
		require.EqualError(t, err, want)
		require.True(t, fault.IsUsage(err), prefix)
	}
}

func TestLastPrefersTheRepositorysOwnRun(t *testing.T) {
	home := At(t.TempDir())
	one := run.Repository{Root: "/one", GitDir: "/one/.git"}
	two := run.Repository{Root: "/two", GitDir: "/two/.git"}
	unused := run.Repository{Root: "/unused", GitDir: "/unused/.git"}
	last := func(repo run.Repository) string {
		folder, err := home.Last(repo)
		require.NoError(t, err)
		return folder.ID
	}
	_, err := home.Last(one)
	require.EqualError(t, err, "there is no run yet")

	publish(t, home.Dir, "earlier", "later")
	require.NoError(t, home.SetLast(one, "earlier"))
	require.NoError(t, home.SetLast(two, "later"))
	require.Equal(t, "earlier", last(one))
	require.Equal(t, "later", last(unused))
}

func TestARunOnAPoolKeepsItsSecretsOffTheSharedStorage(t *testing.T) {
	home := Home{Dir: t.TempDir(), Shared: t.TempDir()}
	folder, err := home.NewRun(true)
	require.NoError(t, err)
	require.Equal(t, filepath.Join(home.Shared, "runs", folder.ID), folder.Dir)
	require.Equal(t, home.Path("guests", folder.ID, "env.json"), folder.Env())
	require.Equal(t, home.Path("guests", folder.ID, "secrets.json"), folder.SecretsFile())

	plant(t, folder.Env(), "[]")
	require.False(t, home.Open(folder.ID))
	require.True(t, At(home.Dir).Open(folder.ID), "without the storage, nothing shows that the run has ended")
	plant(t, filepath.Join(home.Shared, "open", folder.ID), "")
	require.True(t, home.Open(folder.ID))
}

func TestLocate(t *testing.T) {
	for name, c := range map[string]struct {
		synodHome, state, config string
		want                     Home
	}{
		"default":      {want: Home{Dir: "/me/.local/state/synod", ConfigFile: "/me/.config/synod/config.toml"}},
		"XDG":          {state: "/s", config: "/c", want: Home{Dir: "/s/synod", ConfigFile: "/c/synod/config.toml"}},
		"relative XDG": {state: "s", config: "/c", want: Home{Dir: "/me/.local/state/synod", ConfigFile: "/c/synod/config.toml"}},
		"one folder":   {synodHome: "/h", state: "/s", config: "/c", want: Home{Dir: "/h", ConfigFile: "/h/config.toml"}},
	} {
		t.Setenv("HOME", "/me")
		t.Setenv(SharedVariable, "")
		t.Setenv(HomeVariable, c.synodHome)
		t.Setenv("XDG_STATE_HOME", c.state)
		t.Setenv("XDG_CONFIG_HOME", c.config)
		home, err := Locate()
		require.NoError(t, err, name)
		require.Equal(t, c.want, home, name)
	}
}

package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/run"
)

// offline is the setting that cuts git off from every remote. It is the answer to the keys that cannot be
// overridden, since git takes their first value.
const offline = "protocol.allow"

// programKeys lists the keys that name a program, each with the value that is harmless.
var programKeys = []struct {
	key      *regexp.Regexp
	harmless string
}{
	{regexp.MustCompile(`(?s)^(filter\..*\.(clean|smudge|process)|diff\.(external|.*\.(command|textconv)))$`), ""},
	{regexp.MustCompile(`(?s)^(credential\.(.*\.)?helper|hook\..*\.command)$`), ""},
	{regexp.MustCompile(`(?s)^(core\.(askpass|alternaterefscommand)|gpg\.ssh\.defaultkeycommand)$`), ""},
	{regexp.MustCompile(`(?s)^(filter\..*\.required|merge\..*\.driver)$`), "false"},
	{regexp.MustCompile(`^core\.sshcommand$`), "ssh"},
	{regexp.MustCompile(`^gpg\.(openpgp\.)?program$`), "gpg"},
	{regexp.MustCompile(`^gpg\.x509\.program$`), "gpgsm"},
	{regexp.MustCompile(`^gpg\.ssh\.program$`), "ssh-keygen"},
	{regexp.MustCompile(`(?s)^lfs\.(customtransfer\..*\.path|extension\..*\.(clean|smudge))$`), "false"},
}

var (
	notOverridable = regexp.MustCompile(
		`(?s)^(remote\..*\.(uploadpack|receivepack|vcs)|core\.gitproxy|protocol\.(ext\.)?allow)$`)
	plainLFS = regexp.MustCompile(
		`^filter\.lfs\.\w+\n(true|git-lfs (clean|smudge|filter-process)( --skip)?( -- %f)?)$`)
)

// Disarm returns the overrides that keep git from running a program which only the config of the repository,
// or of a submodule, names.
func (r Repo) Disarm(ctx context.Context) (overrides []run.GitSetting) {
	items, _ := r.List(ctx, "config", "--list", "-z", "--show-scope") // a config that git cannot read runs nothing
	users := map[string]string{}
	for entry := range slices.Chunk(items, 2) {
		setting := entry[len(entry)-1]
		key, value, _ := strings.Cut(setting, "\n")
		switch {
		case entry[0] != "local" && entry[0] != "worktree":
			users[key] = value
		case notOverridable.MatchString(key):
			overrides = append(overrides, run.GitSetting{Key: offline, Value: "never"})
		case !plainLFS.MatchString(setting):
			overrides = append(overrides, override(key, users)...)
		}
	}
	entries, _ := r.Overridden(overrides).List(ctx, "ls-files", "--stage", "-z")
	for _, entry := range entries {
		const submoduleMode = "160000"
		if !strings.HasPrefix(entry, submoduleMode) {
			continue
		}
		_, path, _ := strings.Cut(entry, "\t")
		dir := filepath.Join(r.Dir, path)
		if info, err := os.Lstat(dir); err == nil && info.IsDir() && exists(filepath.Join(dir, ".git")) {
			overrides = append(overrides, r.At(dir).Disarm(ctx)...)
		}
	}
	return overrides
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// override puts the user's own value back, if they have one. A list of helpers is emptied first.
func override(key string, users map[string]string) (settings []run.GitSetting) {
	for _, kind := range programKeys {
		if !kind.key.MatchString(key) {
			continue
		}
		settings = append(settings, run.GitSetting{Key: key, Value: kind.harmless})
		if own, has := users[key]; has {
			settings = append(settings, run.GitSetting{Key: key, Value: own})
		}
	}
	return settings
}

// Overridden applies what Disarm returned. The values go through the environment, since a key may hold an equals sign.
func (r Repo) Overridden(overrides []run.GitSetting) Repo {
	for i, setting := range overrides {
		variable := fmt.Sprint("SYNOD_GIT_SETTING_", i)
		r = r.With(variable + "=" + setting.Value)
		r.settings = slices.Concat(r.settings, []string{"--config-env=" + setting.Key + "=" + variable})
		if setting.Key == offline {
			r = r.With("GIT_ALLOW_PROTOCOL=none")
		}
	}
	return r
}

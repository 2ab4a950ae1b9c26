package daemonctl

import (
	"context"
	"errors"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

// KeepCommand is the hidden subcommand that calls Keep.
const KeepCommand = "__keep"

// Keep wakes the home's daemon whenever it has open runs and is not running. It is what the user service runs:
// the daemon itself exits when it is idle, and is replaced on an upgrade.
func Keep(ctx context.Context, home store.Home, complain func(error)) {
	const every = 5 * time.Second
	for ctx.Err() == nil {
		if err := Wake(ctx, home, ""); err != nil {
			complain(err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(every):
		}
	}
}

// Service is a user service of systemd or launchd.
type Service struct {
	File, Definition string
	enable, disable  [][]string
}

// NewService describes the service that resumes a home's open runs after a reboot or a crash.
func NewService(system string, home store.Home, executable string, shell proc.Environment) Service {
	name := "synod-" + run.ShortDigest(home.Dir)
	env := shell.Only(append([]string{store.HomeVariable, "XDG_STATE_HOME"}, daemonVariables...)...).Without("TMPDIR")
	if shell.Get(store.HomeVariable) != "" {
		env = env.With(store.HomeVariable + "=" + home.Dir)
	}
	if system == "darwin" {
		file := filepath.Join(shell.Get("HOME"), "Library", "LaunchAgents", name+".plist")
		domain := fmt.Sprint("gui/", os.Getuid())
		return Service{
			File:       file,
			Definition: launchAgent(name, executable, env),
			enable:     [][]string{{"launchctl", "bootstrap", domain, file}},
			disable:    [][]string{{"launchctl", "bootout", domain + "/" + name}},
		}
	}
	config := shell.Get("XDG_CONFIG_HOME")
	if !filepath.IsAbs(config) {
		config = filepath.Join(shell.Get("HOME"), ".config")
	}
	return Service{
		File:       filepath.Join(config, "systemd", "user", name+".service"),
		Definition: systemdUnit(executable, env),
		enable:     [][]string{{"systemctl", "--user", "daemon-reload"}, {"systemctl", "--user", "enable", "--now", name}},
		disable:    [][]string{{"systemctl", "--user", "disable", "--now", name}},
	}
}

func systemdUnit(executable string, env proc.Environment) string {
	quote := func(s string) string {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%", "\n", `\n`).Replace(s) + `"`
	}
	lines := []string{
		"[Unit]",
		"Description=Take synod's open runs on after a reboot or a crash",
		"",
		"[Service]",
		"ExecStart=" + quote(executable) + " " + KeepCommand,
	}
	for _, pair := range env {
		lines = append(lines, "Environment="+quote(pair))
	}
	lines = append(lines,
		"Restart=on-failure",
		"# The daemon and its agents outlive this process.",
		"KillMode=process",
		"",
		"[Install]",
		"WantedBy=default.target",
	)
	return strings.Join(lines, "\n") + "\n"
}

func launchAgent(name, executable string, env proc.Environment) string {
	variables := ""
	for _, pair := range env {
		key, value, _ := strings.Cut(pair, "=")
		variables += fmt.Sprintf("\n    <key>%s</key><string>%s</string>", key, html.EscapeString(value))
	}
	return fmt.Sprintf(`<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict>
  <key>Label</key><string>%s</string>
  <key>ProgramArguments</key><array><string>%s</string><string>%s</string></array>
  <key>EnvironmentVariables</key><dict>%s
  </dict>
  <key>KeepAlive</key><true/>
  <key>AbandonProcessGroup</key><true/>
</dict></plist>
`, name, html.EscapeString(executable), KeepCommand, variables)
}

// Install writes the definition and starts the service. If that fails, nothing is left.
func (s Service) Install(ctx context.Context) error {
	if store.Exists(s.File) {
		_ = manage(ctx, s.disable) // it may not be running
	}
	if err := store.Write(s.File, []byte(s.Definition)); err != nil {
		return err
	}
	if err := manage(ctx, s.enable); err != nil {
		return errors.Join(err, store.Remove(s.File))
	}
	return nil
}

// Uninstall stops the service and removes it.
func (s Service) Uninstall(ctx context.Context) error {
	if !store.Exists(s.File) {
		return nil
	}
	return errors.Join(manage(ctx, s.disable), store.Remove(s.File))
}

func manage(ctx context.Context, commands [][]string) error {
	for _, argv := range commands {
		if out, err := exec.CommandContext(ctx, argv[0], argv[1:]...).CombinedOutput(); err != nil {
			return fault.New("`%s` failed: %s (%w)", strings.Join(argv, " "), text.Line(string(out)), err).
				Next("run this in a login session; with no service manager, have `synod list` run at boot instead")
		}
	}
	return nil
}

package setup

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/stophook"
)

// The CLI waits longer than the hook does, so that the hook can cancel its run and say what has happened.
const (
	promptTimeout = 2 * stophook.PromptTimeout
	stopTimeout   = config.MaxStopTimeout + 3*time.Minute
)

// The shell prints these if synod cannot, as when it is gone or has crashed. They hold nothing that echo would change.
const (
	silentReply = `{}`
	failedReply = `{"systemMessage": "synod: Nothing was checked: the stop hook could not run. Next: run synod doctor."}`
)

// hookHandler is one command in a CLI's settings.
type hookHandler struct {
	Name    string `json:"name,omitempty"`
	Type    string `json:"type"`
	Command string `json:"command"`
	// Timeout is in milliseconds for gemini, and in seconds for the others.
	Timeout       int64  `json:"timeout"`
	StatusMessage string `json:"statusMessage,omitempty"`
}

// HookFile is where the agent looks for hooks.
func (c Caller) HookFile() string {
	if c.Name == provider.Codex {
		return filepath.Join(c.dir(), "hooks.json")
	}
	return filepath.Join(c.dir(), "settings.json")
}

// handler ends with 0 whatever becomes of synod. All the CLIs take 2 for "block", which is also the code of a usage
// error and of a panic, and gemini takes the 127 of a missing program for it too.
func (c Caller) handler(synod []string, timeout time.Duration, fallback, status string) hookHandler {
	words := slices.Concat(synod, []string{stophook.Command, c.Name})
	command := fmt.Sprintf("%s || echo '%s'", shellquote.Join(words...), fallback)
	if c.Name == provider.Gemini {
		return hookHandler{Name: serverName, Type: "command", Command: command, Timeout: timeout.Milliseconds()}
	}
	return hookHandler{Type: "command", Command: command, Timeout: int64(timeout.Seconds()), StatusMessage: status}
}

// programOf returns the synod that a handler's command runs, and reports whether synod has written that command.
func (c Caller) programOf(command string) (string, bool) {
	words, _ := shellquote.Split(command) // one that cannot be split is not synod's
	own := []string{stophook.Command, c.Name, "||", "echo"}
	at := len(words) - len(own) - 1
	if at < 1 || !slices.Equal(words[at:len(words)-1], own) {
		return "", false
	}
	return words[at-1], true
}

// CheckHookFile refuses a file to which the hook cannot be added, so that nothing need be installed by halves.
func (c Caller) CheckHookFile() error {
	_, err := c.withHook(nil)
	return err
}

// InstallHook adds the stop hook, or brings it up to date. It starts synod as the server does.
func (c Caller) InstallHook(server Server) error {
	file, err := c.withHook(server.synod)
	if err != nil {
		return err
	}
	return file.save()
}

func (c Caller) withHook(synod []string) (*hookFile, error) {
	file, err := c.readHookFile()
	if err != nil {
		return nil, err
	}
	if err := file.checkSyntax(); err != nil {
		return nil, err
	}
	events := stophook.EventsOf(c.Name)
	if err := file.put(events.Prompt, c.handler(synod, promptTimeout, silentReply, "")); err != nil {
		return nil, err
	}
	return file, file.put(events.Stop, c.handler(synod, stopTimeout, failedReply, "synod is running the checks"))
}

// HasHook reports whether the stop hook is installed, in a file that can be read.
func (c Caller) HasHook() bool {
	file, err := c.readHookFile()
	return err == nil && len(file.own()) > 0
}

// UninstallHook takes the stop hook away again. It reports false if that was not there.
func (c Caller) UninstallHook() (bool, error) {
	if !c.mentionsHook() { // then it does not matter whether the file can be parsed
		return false, nil
	}
	file, err := c.readHookFile()
	if err != nil || len(file.own()) == 0 {
		return false, err
	}
	for len(file.own()) > 0 {
		if err := file.drop(file.own()[0]); err != nil {
			return false, err
		}
	}
	return true, file.save()
}

// InstalledHooks says how the stop hook stands in each agent that has it.
func InstalledHooks(shell proc.Environment) (findings []Finding) {
	for _, name := range Callers {
		c := Caller{Name: name, Installation: provider.Installation{Shell: shell}}
		if !c.mentionsHook() {
			continue
		}
		part := "hook in " + name
		file, err := c.readHookFile()
		if err != nil {
			findings = append(findings, Fault(part, Warning, err))
		} else if len(file.own()) > 0 {
			findings = append(findings, examineHook(part, file))
		}
	}
	return findings
}

func examineHook(part string, file *hookFile) Finding {
	name := file.caller.Name
	again := fmt.Sprintf("run `synod install %s --hooks` again, or `synod uninstall %s --hooks`", name, name)
	for _, handler := range file.own() {
		if !proc.Executable(handler.program) {
			gone := fault.New("it runs %s, which is gone, so nothing is checked", handler.program).Next("%s", again)
			return Fault(part, Warning, gone)
		}
	}
	events := stophook.EventsOf(name)
	for _, event := range []string{events.Prompt, events.Stop} {
		if len(file.ownOf(event)) == 0 {
			return Fault(part, Warning, fault.New("%s lacks its entry for %s", file.path, event).Next("%s", again))
		}
	}
	if err := file.checkSyntax(); err != nil {
		return Fault(part, Warning, err)
	}
	if key := file.switchedOffBy(); key != "" {
		return Fault(part, Warning, fault.New("%s turns all hooks off", key).Next("remove that from %s", file.path))
	}
	detail := "it runs " + file.own()[0].program
	if name == provider.Codex {
		detail += ", if you have trusted it with /hooks in codex"
	}
	return Finding{Part: part, Health: Healthy, Detail: detail}
}

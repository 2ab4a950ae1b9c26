package proc

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/synod/synod/internal/fault"
)

// namespaceSwitch is a setting of the kernel that keeps users from making user namespaces.
type namespaceSwitch struct{ name, off, on string }

var namespaceSwitches = []namespaceSwitch{
	{"kernel.apparmor_restrict_unprivileged_userns", "1", "0"},
	{"kernel.unprivileged_userns_clone", "0", "1"},
	{"user.max_user_namespaces", "0", "15000"},
}

// NamespaceProblem says why this user cannot make user namespaces, which bubblewrap and codex's sandbox need.
// Ask it only after one of those has failed, since AppArmor may allow them to certain programs.
func NamespaceProblem(ctx context.Context) error {
	return namespaceProblem(readSysctl, func() error { return enterNamespace(ctx) })
}

func namespaceProblem(sysctl func(name string) string, enter func() error) error {
	for _, s := range namespaceSwitches {
		if sysctl(s.name) == s.off {
			return fault.New("user namespaces are turned off (%s is %s)", s.name, s.off).
				Next("run `sudo sysctl -w %s=%s`", s.name, s.on)
		}
	}
	if enter() != nil {
		return fault.New("user namespaces are turned off (the kernel refuses to make one, as it does in many containers)").
			Next("allow them in the container or the sandbox in which synod runs")
	}
	return nil
}

func readSysctl(name string) string {
	value, _ := os.ReadFile("/proc/sys/" + strings.ReplaceAll(name, ".", "/")) // each kernel has only some of them
	return strings.TrimSpace(string(value))
}

func enterNamespace(ctx context.Context) error {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", ":")
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER}
	return cmd.Run()
}

package proc

import (
	"strings"
	"syscall"
	"testing"

	"github.com/synod/synod/internal/fault"
)

func TestNamespaceProblemNamesTheSetting(t *testing.T) {
	for _, c := range []struct {
		name, value string
		entering    error
		next        string
	}{
		{"kernel.apparmor_restrict_unprivileged_userns", "1", nil, "kernel.apparmor_restrict_unprivileged_userns=0"},
		{"kernel.unprivileged_userns_clone", "0", syscall.EPERM, "kernel.unprivileged_userns_clone=1"},
		{"user.max_user_namespaces", "0", syscall.ENOSPC, "user.max_user_namespaces=15000"},
		{"user.max_user_namespaces", "100", syscall.EPERM, "in the container"},
		{"kernel.apparmor_restrict_unprivileged_userns", "0", nil, ""},
	} {
		settings := map[string]string{c.name: c.value}
		err := namespaceProblem(func(name string) string { return settings[name] }, func() error { return c.entering })
		if (err == nil) != (c.next == "") || !strings.Contains(fault.NextStep(err), c.next) {
			t.Errorf("with %s=%s: got %v, and the next step %q", c.name, c.value, err, fault.NextStep(err))
		}
	}
}

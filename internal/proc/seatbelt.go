package proc

import (
	"fmt"
	"slices"
	"strings"
)

const seatbeltProgram = "/usr/bin/sandbox-exec"

// seatbeltProfile is the fence in the language of macOS's sandbox, where the last rule that matches wins.
func (f *Fence) seatbeltProfile(temp string) string {
	rules := []string{"(version 1)", "(allow default)", "(deny file-write*)", "(deny network-outbound (remote unix-socket))"}
	each := func(format string, paths ...string) {
		for _, path := range existing(paths...) {
			rules = append(rules, fmt.Sprintf(format, `"`+strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(path)+`"`))
		}
	}
	if !f.seesAll() {
		rules = append(rules, "(deny file-read-data)", `(allow file-read-data (literal "/"))`)
		each("(allow file-read-data (subpath %s))", slices.Concat(f.Visible, []string{"/System", "/Library", "/Applications", "/dev", "/var/db", "/var/select"})...)
	}
	if f.Offline {
		rules = append(rules, "(deny network-outbound (remote ip))")
	} else {
		each("(allow network-outbound (remote unix-socket (path-literal %s)))", "/var/run/mDNSResponder")
	}
	if f.Offline && f.seesAll() {
		rules = append(rules, `(allow network-outbound (remote ip "localhost:*"))`)
	}
	each("(allow file-write* (subpath %s))", append([]string{"/dev"}, f.Shared...)...)
	each("(deny file-write* (subpath %s))", f.Guarded...)
	each("(deny file-read-data file-write* (subpath %s))", f.Hidden...)
	each("(allow file-read-data (subpath %s))", f.Lent...)
	each("(allow file-read-data file-write* (subpath %s))", append([]string{temp}, f.Own...)...)
	each("(allow network-outbound (remote unix-socket (subpath %s)))", slices.Concat([]string{temp}, f.Own, f.Sockets)...)
	return strings.Join(rules, "\n")
}

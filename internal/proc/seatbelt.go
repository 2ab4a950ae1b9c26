package proc

import (
	"fmt"
	"slices"
	"strings"
)

const (
	seatbeltProgram = "/usr/bin/sandbox-exec"
	// userFolders matches the user's temporary and cache folders, which Apple's tools use whatever TMPDIR says.
	userFolders = `^/private/var/folders/[^/]+/[^/]+/`
)

// macSystemDirs are what systemDirs lacks for macOS.
var macSystemDirs = []string{"/System", "/Library", "/Applications", "/dev", "/var/db", "/var/select"}

// profile is a list of rules in the language of macOS's sandbox, where the last one that matches wins.
type profile []string

func (p *profile) add(rules ...string) { *p = append(*p, rules...) }

func (p *profile) each(format string, paths ...string) {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	for _, path := range existing(paths...) {
		p.add(fmt.Sprintf(format, `"`+escape.Replace(path)+`"`))
	}
}

// seatbeltProfile has never been run: it follows what other projects report.
func (s Sandbox) seatbeltProfile(env Environment, temp string) string {
	p := profile{"(version 1)", "(allow default)", "(deny file-write*)", "(deny network-outbound (remote unix-socket))"}
	if s.seesAll() {
		p.add(`(allow file-write* (regex #"` + userFolders + `[TC]/"))`)
		// A CLI that cannot store its refreshed token in the keychain loses the user's login.
		p.each("(allow file-write* (subpath %s))", env.inHome("Library/Keychains")...)
	} else {
		p.add("(deny file-read-data)", `(allow file-read-data (literal "/"))`)
		p.each("(allow file-read-data (subpath %s))", slices.Concat(s.Visible, macSystemDirs)...)
		// Of the user's temporary files, only those that mktemp and the compiler shims make.
		p.add(`(allow file-read-data file-write* (regex #"` + userFolders + `T/(tmp\.|xcrun_db)"))`)
		p.add(`(deny file-read-data (subpath "/Library/Keychains"))`)
		p.add(`(deny mach-lookup (global-name "com.apple.SecurityServer") (global-name "com.apple.securityd.xpc"))`)
		p.add("(deny appleevent-send)", "(deny lsopen)")
		p.add("(deny process-info* signal)", "(allow process-info* signal (target same-sandbox))")
	}
	if s.Offline {
		p.add("(deny network-outbound (remote ip))")
	} else {
		p.each("(allow network-outbound (remote unix-socket (path-literal %s)))", "/var/run/mDNSResponder")
	}
	if s.Offline && s.seesAll() {
		p.add(`(allow network-outbound (remote ip "localhost:*"))`)
	}
	p.each("(allow file-write* (subpath %s))", append([]string{"/dev"}, s.Shared...)...)
	p.each("(deny file-write* (subpath %s))", s.Guarded...)
	p.each("(deny file-read-data file-write* (subpath %s))", s.Hidden...)
	p.each("(allow file-read-data (subpath %s))", s.Lent...)
	p.each("(allow file-read-data file-write* (subpath %s))", append([]string{temp}, s.Own...)...)
	sockets := slices.Concat([]string{temp}, s.Own, s.Sockets)
	p.each("(allow network-outbound (remote unix-socket (subpath %s)))", sockets...)
	return strings.Join(p, "\n")
}

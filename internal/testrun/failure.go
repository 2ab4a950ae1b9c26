package testrun

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// Failure is one test that ran and failed.
type Failure struct {
	// Test is its name as the runner prints it. For jest and vitest, " > " joins it to the groups around it.
	Test string
	// File is the file that the runner names for it, if any: absolute, or relative to where the runner was started.
	File string
	// Package is the import path of a Go test, or the module of a unittest test.
	Package string
	// Missing is set if the test failed because something that it uses does not exist, such as a function, a module,
	// a parameter or a file. It is that thing's name.
	Missing string
}

const nesting = " > "

// DeclaredIn reports whether a file, given by its path in the repository and its content, declares the test.
func (f Failure) DeclaredIn(file, content string) bool {
	switch ext := path.Ext(file); {
	case ext == ".go":
		return f.inGoFile(file, content)
	case ext == ".rs":
		return f.inRustFile(file, content)
	case ext == ".py" && f.Package != "":
		return sameFile(strings.ReplaceAll(f.Package, ".", "/")+ext, file) || sameFile(f.File, file)
	case f.File != "":
		return sameFile(f.File, file)
	case ext == ".py":
		name, _, _ := strings.Cut(f.Test, "[")
		return declares(content, "def", lastPart(name, "::"))
	default:
		return f.inScript(content)
	}
}

// Files maps the path of each test file to its content.
type Files map[string]string

// Declare reports whether one of the files declares the test.
func (files Files) Declare(f Failure) bool {
	for file, content := range files {
		if f.DeclaredIn(file, content) {
			return true
		}
	}
	return false
}

// inGoFile does not go by File alone, which is where a message was logged, and may be a helper's.
func (f Failure) inGoFile(file, content string) bool {
	top, sub, _ := strings.Cut(f.Test, "/")
	method, _, _ := strings.Cut(sub, "/")
	inSuite := strings.HasPrefix(method, "Test") && declares(content, `func \([^)]*\)`, method)
	if !declares(content, "func", top) && !inSuite {
		return false
	}
	// Two packages may have tests of one name. The folder of a module's root need not be named after the module.
	dir := path.Dir(file)
	return f.Package == "" || dir == "." || path.Base(dir) == path.Base(f.Package) || f.File == path.Base(file)
}

// inRustFile goes by the name, as cargo names a file only for a doc test.
func (f Failure) inRustFile(file, content string) bool {
	if f.File != "" {
		return sameFile(f.File, file)
	}
	names := strings.Split(f.Test, "::")
	// A macro that makes a test of each case puts them in a module that is named after the function.
	if len(names) > 1 && strings.HasPrefix(names[len(names)-1], "case_") {
		names = names[:len(names)-1]
	}
	inPath := strings.Split(strings.TrimSuffix(file, ".rs"), "/")
	for _, module := range names[:len(names)-1] {
		if !slices.Contains(inPath, module) && !strings.Contains(content, "mod "+module+" {") {
			return false
		}
	}
	return declares(content, "fn", names[len(names)-1])
}

// inScript looks for the name of the test, or of a group around it, as the first argument of a call.
func (f Failure) inScript(content string) bool {
	content = strings.ReplaceAll(content, `\`, "")
	for name := range strings.SplitSeq(strings.ReplaceAll(f.Test, `\`, ""), nesting) {
		for _, quote := range []string{`"`, `'`, "`"} {
			if name != "" && strings.Contains(content, quote+name+quote) {
				return true
			}
		}
	}
	return false
}

// declares looks for a function's declaration. The keyword is a pattern.
func declares(content, keyword, name string) bool {
	pattern, err := regexp.Compile(`(?m)^[^/\n]*\b` + keyword + `\s+` + regexp.QuoteMeta(name) + `\s*\(`)
	return err == nil && pattern.MatchString(content)
}

// sameFile allows for a runner that prints absolute paths, or that was started in a subfolder.
func sameFile(printed, file string) bool {
	printed = path.Clean(strings.TrimPrefix(printed, "file://"))
	for strings.HasPrefix(printed, "../") {
		printed = printed[len("../"):]
	}
	if path.IsAbs(printed) {
		return strings.HasSuffix(printed, "/"+file)
	}
	return strings.HasSuffix("/"+file, "/"+printed)
}

func lastPart(name, separator string) string {
	parts := strings.Split(name, separator)
	return parts[len(parts)-1]
}

var testFile = regexp.MustCompile(`(?:^|/)(?:tests?|__tests__|spec)/[^/]+$|` +
	`(?:^|/)(?:test[_-][^/]*|conftest\.py|[^/]*[._-](?:test|spec)\.\w+)$`)

// inTestCode reports whether an error was raised by a test or its helper, and not by the code under test. The files are
// those of its stack, the innermost first, and the outermost is taken to be the test's.
func inTestCode(files []string) bool {
	return len(files) == 0 || files[0] == files[len(files)-1] || testFile.MatchString(files[0])
}

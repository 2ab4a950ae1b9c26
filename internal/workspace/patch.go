package workspace

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/synod/synod/internal/text"
)

// header is the part of git's patch that says what happened to the file, without its content.
func (f *FileDiff) header() string {
	if f.changesType() { // git gives a deletion and an addition
		first, _, _ := strings.Cut(f.Patch, "\n")
		return fmt.Sprintf("%s\nold mode %s\nnew mode %s\n", first, f.before.mode, f.after.mode)
	}
	var header strings.Builder
	for line := range strings.Lines(f.Patch) {
		if strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "Binary files ") {
			break
		}
		header.WriteString(line)
	}
	return header.String()
}

func (f *FileDiff) changesType() bool {
	return f.before.exists() && f.after.exists() && f.before.mode[:3] != f.after.mode[:3]
}

// names are the two lines that come before the first hunk.
func (f *FileDiff) names() string {
	name := func(v version, path string) string {
		switch {
		case !v.exists():
			return "/dev/null"
		case strings.ContainsAny(path, "\n\t\""):
			return strconv.Quote(path)
		default:
			return path
		}
	}
	return fmt.Sprintf("--- %s\n+++ %s\n", name(f.before, "a/"+f.formerPath()), name(f.after, "b/"+f.Path))
}

// render makes the patch valid UTF-8 in which every difference can be read, and counts its lines.
func (f *FileDiff) render() {
	// Where every line has a CR, before and after, marking each would only be noise.
	allCRLF := f.before.ends|f.after.ends == endsCRLF
	windows1252 := (f.before.undecodable || f.after.undecodable) && !f.before.multibyte && !f.after.multibyte
	var out strings.Builder
	marked, inHunk := false, false
	for line := range strings.Lines(f.Patch) {
		line = strings.TrimSuffix(line, "\n")
		if allCRLF {
			line = strings.TrimSuffix(line, "\r")
		}
		switch {
		case strings.HasPrefix(line, "@@"):
			inHunk = true
		case strings.HasPrefix(line, "diff --git "):
			inHunk = false
		case inHunk && strings.HasPrefix(line, "+"):
			f.Added++
		case inHunk && strings.HasPrefix(line, "-"):
			f.Deleted++
		}
		shown := text.Reveal(line, windows1252 && inHunk)
		marked = marked || shown != line && (strings.Contains(shown, "<U+") || strings.Contains(shown, "<0x"))
		out.WriteString(shown + "\n")
	}
	remarks := f.remarks()
	if windows1252 {
		remarks = append(remarks, "Bytes that are not UTF-8 are shown as Windows-1252.")
	}
	if marked {
		remarks = append(remarks, "<U+…> stands for an invisible character, and <0x…> for a byte that is not UTF-8.")
	}
	first, rest, _ := strings.Cut(out.String(), "\n")
	for _, remark := range remarks {
		first += "\n\\ " + remark // as git writes its own "\ No newline at end of file"
	}
	f.Patch = first + "\n" + rest
}

// remarks say what the lines of the patch do not show.
func (f *FileDiff) remarks() []string {
	var remarks []string
	remark := func(format string, args ...any) { remarks = append(remarks, fmt.Sprintf(format, args...)) }
	before, after := f.before, f.after
	if after.mode == symlinkMode {
		remark("This is a symbolic link. Its content is the path that it points to.")
	}
	if before.id == after.id {
		return remarks
	}
	switch {
	case after.opaque():
		remark("The file is %s, and its content is not shown.", after.kind)
	case before.opaque():
		remark("The file was %s, and its former content is not shown.", before.kind)
	case before.kind == kindText && after.kind == kindText && before.wide != after.wide:
		remark("The encoding changed from %s to %s.", before.encoding(), after.encoding())
	case after.wide != "":
		remark("The encoding is %s.", after.wide)
	}
	switch {
	case before.ends != 0 && after.ends != 0 && before.ends != after.ends:
		remark("The line ends changed from %s to %s.", before.ends, after.ends)
	case before.ends == 0 && after.ends == endsCRLF:
		remark("The line ends are CRLF.")
	}
	return remarks
}

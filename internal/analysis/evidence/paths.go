package evidence

import (
	"path"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/synod/synod/internal/text"
)

// lineSuffix is a line, a range or a line with its column after a path, in the ways of compilers and forges.
var lineSuffix = regexp.MustCompile(`(?:[:#]L?| \(?lines? )(\d{1,9})(?:[-–:]L?\d+)*[:)]?$`)

// barePath takes away what surrounds a path, and returns the line that was written after it, or 0.
func barePath(claimed string) (bare string, line int) {
	bare = strings.Trim(strings.TrimSpace(claimed), "`")
	if unquoted, err := strconv.Unquote(bare); err == nil { // as git writes an unusual name
		bare = unquoted
	}
	bare = strings.ReplaceAll(strings.TrimPrefix(bare, "file://"), `\@`, "@")
	if match := lineSuffix.FindStringSubmatch(bare); match != nil {
		bare = strings.TrimSuffix(bare, match[0])
		line, _ = strconv.Atoi(match[1]) // it has nine digits at most
	}
	return bare, line
}

// spellings lists the files that a path may mean, the path as it was written first.
// It allows for a diff's a/ and b/, for the base's name before a path, and for the two ways to encode an accent.
func spellings(claimed string) []string {
	bare, _ := barePath(claimed)
	clean := path.Clean(bare)
	names := []string{path.Clean(claimed), path.Clean(strings.TrimSpace(claimed)), clean}
	for _, prefix := range []string{"a/", "b/", "base/", "base:"} {
		if rest, found := strings.CutPrefix(clean, prefix); found {
			clean = rest
			names = append(names, clean)
			break
		}
	}
	return text.Union(nil, append(names, norm.NFC.String(clean), norm.NFD.String(clean)))
}

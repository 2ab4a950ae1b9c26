package plan

import (
	"path"
	"strings"

	"github.com/synod/synod/internal/build"
)

// Reason is why a file was changed outside its stage's paths, if that was declared.
// A declaration names the file or its folder; a glob could cover anything.
func Reason(declared []build.OutOfPlanChange, file string) string {
	for _, change := range declared {
		named := path.Clean(change.Path)
		if change.Reason != "" && (named == file || strings.HasPrefix(file, named+"/")) {
			return change.Reason
		}
	}
	return ""
}

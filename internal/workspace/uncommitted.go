package workspace

import "path/filepath"

// Cause says why something in a build checkout cannot be committed.
type Cause string

// The causes.
const (
	CauseIgnored    Cause = "ignored"
	CauseIncluded   Cause = "a file of workspace.include, or a copy of one"
	CauseNested     Cause = "a nested repository"
	CauseSpecial    Cause = "no plain file"
	CauseUnreadable Cause = "not readable"
	CauseBadName    Cause = "a name that git refuses"
	CauseEncoding   Cause = "not in the encoding that .gitattributes names"
	CauseTooLarge   Cause = "new and larger than 10 MB"
	CauseEmpty      Cause = "an empty folder"
	CauseSetup      Cause = "in a folder that the set-up made"
	CauseSubmodule  Cause = "changes inside a submodule"
)

// uncommitted lists what is in no commit. A new folder stands for its files if they all have one cause.
func (s *selection) uncommitted() map[string]Cause {
	const mixed Cause = "mixed"
	ofFolder := map[string]Cause{}
	for path, cause := range s.causes {
		for _, dir := range s.newFoldersAbove(path) {
			earlier, seen := ofFolder[dir]
			ofFolder[dir] = cause
			if seen && earlier != cause {
				ofFolder[dir] = mixed
			}
		}
	}
	causes := map[string]Cause{}
	for path, cause := range s.causes {
		// Tools write into the folders that set-up made all the time.
		routine := (cause == CauseIgnored || cause == CauseIncluded) && s.baseline.extra(filepath.Dir(filepath.Clean(path)))
		if cause == "" || routine {
			continue
		}
		for _, dir := range s.newFoldersAbove(path) {
			if ofFolder[dir] != mixed {
				path = dir
			}
		}
		causes[path] = cause
	}
	return causes
}

// newFoldersAbove lists the new folders that hold a path, the outermost last.
func (s *selection) newFoldersAbove(path string) []string {
	var folders []string
	for dir := filepath.Dir(filepath.Clean(path)); dir != "."; dir = filepath.Dir(dir) {
		folders = append(folders, dir+"/")
		if inSorted(s.found.added, dir+"/") {
			return folders
		}
	}
	return nil
}

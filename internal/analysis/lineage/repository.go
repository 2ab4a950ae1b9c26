package lineage

import (
	"os"
	"path/filepath"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// ReviewsOf lists the ids of the reviews of all of a repository's branches.
func ReviewsOf(home store.Home, repo run.Repository) []string {
	dir := home.Repository(repo, "branches")
	entries, _ := os.ReadDir(dir) // the repository may have had no review
	var all []string
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		ids, _ := store.ReadOptional[[]string](filepath.Join(dir, entry.Name())) // its own branch reports a damaged one
		all = append(all, ids...)
	}
	return all
}

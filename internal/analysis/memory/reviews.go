package memory

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/lineage"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// cacheFile has a summary of each of a repository's reviews. It can be deleted at any time.
// Its name changes with what a summary means.
const cacheFile = "confirmed-1.cache"

// summary is what one review has settled.
type summary struct {
	Run, Branch string
	CreatedAt   time.Time
	Confirmed   []run.Item
	// Overturned are the ids of the findings that it refuted, dismissed or set aside.
	Overturned []string
	// Stamp tells whether the record is still the one from which the summary was made.
	Stamp [2]int64
}

// PastFindings lists what the repository's reviews have confirmed, and no later one has overturned, the latest first.
// It reads only the records that have changed since it last did, and counts those that are damaged.
func PastFindings(home store.Home, repo run.Repository) (findings []analysis.PastFinding, damaged int) {
	summaries, damaged := summariesOf(home, repo)
	settled := map[string]bool{}
	for _, s := range summaries {
		for _, item := range s.Confirmed {
			if !settled[item.ID] {
				findings = append(findings, analysis.PastFinding{Finding: item, Run: s.Run, Branch: s.Branch})
			}
			settled[item.ID] = true
		}
		for _, id := range s.Overturned {
			settled[id] = true
		}
	}
	return findings, damaged
}

func summariesOf(home store.Home, repo run.Repository) (latestFirst []summary, damaged int) {
	path := home.Repository(repo, cacheFile)
	known := readCache(path)
	current := make(map[string]summary, len(known))
	changed := false
	for _, id := range lineage.ReviewsOf(home, repo) {
		folder := home.Run(id)
		info, err := os.Stat(folder.Path(store.RecordFile))
		if err != nil {
			continue // it is being started, or has been deleted
		}
		s := known[id]
		stamp := [2]int64{info.ModTime().UnixNano(), info.Size()}
		if s.Stamp != stamp {
			s, err = summarise(folder)
			if err != nil {
				damaged++
				continue
			}
			s.Stamp = stamp
			changed = true
		}
		current[id] = s
	}
	if changed || len(current) != len(known) {
		writeCache(path, current)
	}
	return slices.SortedFunc(maps.Values(current), func(a, b summary) int {
		return cmp.Or(b.CreatedAt.Compare(a.CreatedAt), cmp.Compare(a.Run, b.Run))
	}), damaged
}

// summarise takes nothing from a review whose votes are not over.
func summarise(folder store.Folder) (summary, error) {
	rec, err := folder.Recent()
	if err != nil {
		return summary{}, err
	}
	s := summary{Run: rec.ID, Branch: cmp.Or(rec.Snapshot.At, rec.Repository.Branch), CreatedAt: rec.CreatedAt}
	if !rec.State.Settled() && !hasVoted(folder) {
		return s, nil
	}
	for _, f := range rec.Findings {
		switch {
		case f.Aside != "", f.Status == run.Refuted, f.Status == run.Dismissed:
			s.Overturned = append(s.Overturned, f.ID)
		case f.Status == run.Confirmed:
			item := run.Item{ID: f.ID, Title: f.Title, Detail: f.Detail, Severity: f.Severity}
			for _, anchor := range run.Anchors(f.Evidence) {
				item.Evidence = append(item.Evidence, anchor.Citation)
			}
			s.Confirmed = append(s.Confirmed, item)
		}
	}
	return s, nil
}

func hasVoted(folder store.Folder) bool {
	progress, err := folder.Progress()
	return err == nil && progress.HasVoted()
}

func readCache(path string) map[string]summary {
	var summaries map[string]summary
	data, _ := os.ReadFile(path) // without it all records are read
	if gob.NewDecoder(bytes.NewReader(data)).Decode(&summaries) != nil {
		return nil
	}
	return summaries
}

func writeCache(path string, summaries map[string]summary) {
	var encoded bytes.Buffer
	if gob.NewEncoder(&encoded).Encode(summaries) == nil {
		_ = store.Write(path, encoded.Bytes()) // without it the next review is only slower
	}
}

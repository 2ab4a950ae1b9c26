package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// This file has the tools that take a run's findings further.

// maxPatchPage keeps a patch within what the agents take from one call of a tool.
const maxPatchPage = 60 << 10

func (s *Server) fix(ctx context.Context, r *client.Run, in fixInput) ([]byte, error) {
	options := in.options()
	options.Type = run.TypeFix
	asked, err := s.Client.FixRequest(ctx, r, in.Findings, s.withCaller(options))
	if err != nil {
		return nil, err
	}
	return s.launch(ctx, asked)
}

func reverify(ctx context.Context, r *client.Run, in reverifyInput) ([]byte, error) {
	if err := r.Reverify(ctx, control.Reverify{Findings: in.Findings, Note: in.Note, Prove: in.Prove}); err != nil {
		return nil, err
	}
	return summarise(r)
}

func (s *Server) diff(ctx context.Context, r *client.Run, in diffInput) ([]byte, error) {
	diff, err := s.Client.Diff(ctx, r, client.Part{Stage: in.Stage, Findings: in.Findings})
	if err != nil {
		return nil, err
	}
	page, err := pageOf(diff.Patch, in.Offset)
	return []byte(page), err
}

// pageOf cuts a long patch at the end of a line, and then says where it goes on.
func pageOf(patch string, offset int) (string, error) {
	if offset < 0 || offset > len(patch) {
		return "", fault.Usage("the patch has %d bytes, so no offset %d", len(patch), offset).Next("leave the offset out")
	}
	rest := patch[offset:]
	if len(rest) <= maxPatchPage {
		return rest, nil
	}
	end := strings.LastIndexByte(rest[:maxPatchPage], '\n') + 1
	if end == 0 { // one line fills the page
		end = maxPatchPage
		for end > 1 && !utf8.RuneStart(rest[end]) {
			end--
		}
	}
	const more = "%s\n[The patch has %d bytes. Call diff with offset %d for the next part.]"
	return fmt.Sprintf(more, rest[:end], len(patch), offset+end), nil
}

// ask returns the answer if it comes soon enough. Otherwise the question goes on, and status has the answer later.
func (s *Server) ask(ctx context.Context, in askInput) ([]byte, error) {
	r, err := s.Client.OpenForFinding(ctx, in.Run, in.Finding)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	asked, err := r.Ask(ctx, client.Question{Finding: in.Finding, Text: in.Question, Seat: in.Seat})
	if err != nil {
		return nil, err
	}
	seconds := maxWaitSeconds
	if in.WaitSeconds != nil {
		seconds = *in.WaitSeconds
	}
	waiting, stop := waitFor(ctx, seconds)
	defer stop()
	ended, err := r.AwaitAnswer(waiting, asked.Number)
	if err == nil {
		asked = ended
	} else if waiting.Err() == nil {
		return nil, err
	}
	if err := r.Unanswered(asked); err != nil {
		return nil, err
	}
	return json.Marshal(replyOf(r.ID, asked))
}

// reply is a question about a finding, without the text around its quotes.
type reply struct {
	Run string `json:"run"`
	analysis.Asked
	// Note says in words what the other keys mean.
	Note string `json:"note"`
}

func replyOf(runID string, asked analysis.Asked) *reply {
	for i := range asked.Evidence {
		asked.Evidence[i].Excerpt = nil
	}
	note := report.ReplyFacts(asked)
	if asked.Status == analysis.AskPending {
		note += " Do not ask again: call status on this run with waitSeconds, and read lastAsked."
	}
	return &reply{Run: runID, Asked: asked, Note: note}
}

package agent

import (
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/supervise"
)

// Reply is an agent's checked answer with the text left out; File holds that.
type Reply struct {
	Invalid   bool              `json:"invalid,omitempty"`
	File      run.Ref           `json:"file,omitzero"`
	Claims    []analysis.Claim  `json:"claims,omitempty"`
	Questions []run.Question    `json:"questions,omitempty"`
	Groups    [][]string        `json:"groups,omitempty"`
	Ballots   []analysis.Ballot `json:"ballots,omitempty"`
	Review    build.Review      `json:"review,omitzero"`
	Cut       Cut               `json:"cut,omitzero"`
	// Objected means that an invalid answer plainly has a serious finding or a failed criterion.
	Objected bool `json:"objected,omitempty"`
	// Unquoted means that something in it that matters has no quote that was found.
	Unquoted bool `json:"unquoted,omitempty"`
	// Draft is a plan, and Problems counts what is wrong with its graph.
	Draft    run.Ref          `json:"draft,omitzero"`
	Problems int              `json:"problems,omitempty"`
	Done     bool             `json:"done,omitempty"`
	Advice   supervise.Advice `json:"advice,omitempty"`
}

package cli

import (
	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/table"
	"github.com/synod/synod/internal/text"
)

func newConversationsCommand(a *app) *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use:   "conversations",
		Short: "List your Claude Code and Codex conversations in this repository",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			source, err := a.Source(cmd.Context())
			if err != nil {
				return err
			}
			return a.printConversations(intake.Conversations(cmd.Context(), source, a.Shell))
		},
	})
}

func (a *app) printConversations(all run.List[provider.Conversation]) error {
	const titleLength = 60
	rows := [][]string{{"ID", "AGENT", "UPDATED", "ACCESS", "BEGAN WITH"}}
	for i, c := range all {
		all[i].Title = text.Clip(text.Line(c.Title), titleLength)
		if c.MidTurn {
			c.Provider += ", in a turn"
		}
		rows = append(rows, []string{c.ID, c.Provider, table.Time(c.UpdatedAt), string(c.Grant), all[i].Title})
	}
	switch {
	case a.json:
		return printJSON(a, all)
	case len(all) == 0:
		a.Say("Neither claude nor codex has a conversation in this repository.")
		return nil
	default:
		return a.printTable(rows)
	}
}

package report

import (
	"fmt"

	"github.com/synod/synod/internal/build"
)

// stageMessages shows what the user has told a stage's executor, and whether that has reached it.
func (d *document) stageMessages(messages []build.Message) {
	d.list("Your messages:", bullets(messages, func(m build.Message) string {
		if !m.Delivered {
			return "Not delivered: " + inline(m.Text)
		}
		return fmt.Sprintf("Delivered to attempt %d: %s", m.Attempt, inline(m.Text))
	}))
}

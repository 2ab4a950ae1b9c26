package recorder

import (
	"fmt"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

// maxQuotedMessage bounds a message in a note. The stage has it whole.
const maxQuotedMessage = 200

// stageMessages lists the user's messages to a stage, each with the attempt that got it.
func (t *Texts) stageMessages(b *build.State) []build.Message {
	var messages []build.Message
	for i, words := range t.Progress.MessagesFor(b.Stage) {
		message := build.Message{Text: words, Delivered: i < len(b.Told)}
		if message.Delivered {
			message.Attempt = b.Told[i]
		}
		messages = append(messages, message)
	}
	return messages
}

// toldMessages are those that a call of the stage's executor takes along.
func (t *Texts) toldMessages(b *build.State) []string {
	messages := t.Progress.MessagesFor(b.Stage)
	return messages[:min(len(messages), len(b.Told))]
}

// messageNotes name the messages that no attempt has got.
func messageNotes(r *record.Record) []string {
	var notes []string
	for _, stage := range r.Stages {
		for _, message := range stage.Messages {
			words := text.Clip(text.Line(message.Text), maxQuotedMessage)
			switch {
			case message.Delivered || stage.Run != r.ID:
			case stage.Unfinished() && !r.State.Closed():
				notes = append(notes, fmt.Sprintf("Your message %q waits for the next attempt of stage %s.", words, stage.ID))
			default:
				notes = append(notes, fmt.Sprintf("Your message %q was not delivered, since no attempt of stage %s "+
					"finished with it. The work does not take it into account.", words, stage.ID))
			}
		}
	}
	return notes
}

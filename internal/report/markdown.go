package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

const maxQuoteLength = 1200

func (s selection) markdown() string {
	r := s.Record
	var d document
	d.add("# "+inline(capital(r.Title)+" "+r.ID), "**"+inline(Headline(s.Whole))+"**")
	d.add(inline(subject(r)+" "+trends(s.Whole)), inline(s.FilterNote()), prose(r.Summary))
	d.gate(r)
	d.section("Notes", bullets(r.Notes, inline))
	d.section("Questions", bullets(r.Questions, question))
	d.debug(r)
	d.build(r)
	for _, c := range chapters(r) {
		d.add("## "+inline(fmt.Sprintf("%s (%d)", c.Title, len(c.Findings))), c.Meaning)
		if c.Aside {
			d.asides(r, c.Findings)
			continue
		}
		for _, f := range c.Findings {
			d.finding(s.Whole, f, c.Brief)
		}
	}
	d.askedElsewhere(r, notAside)
	d.section("From the last review", bullets(carried(r), func(e analysis.Earlier) string {
		return fmt.Sprintf("**%s** %s %s", trendWord(e.Trend), code(e.ID), inline(e.Title+": "+e.Reason))
	}))
	d.rules(r.Rules)
	for i, section := range r.Sections {
		if i == 0 || r.Sections[i-1].Name != section.Name {
			d.add("## " + inline(section.Title))
		}
		d.field(section.Worker, section.Field)
	}
	header := []string{"seat", "role", "agent", "sandbox", "calls", "tokens", "cost", "tool calls"}
	d.section("Seats", table(header, seatRows(r), func(s seatRow) []string {
		return []string{
			s.Name, s.Roles, s.Model, string(s.Sandbox), fmt.Sprint(s.Calls),
			Tokens(s.Spending), Cost(s.Spending), s.ToolCalls,
		}
	}))
	if untracked := r.Snapshot.Untracked; len(untracked) > 0 {
		d.add(inline("Untracked files that the agents could see: " + text.Capped(untracked, 10) + "."))
	}
	d.add("Task "+code(r.Task)+". To repeat the run:", codeBlock(r.Command))
	return d.String()
}

func (d *document) gate(r *record.Record) {
	header := []string{"obligation", "status", "why"}
	d.section("Gate: "+string(r.Gate), table(header, r.Obligations, func(o run.Obligation) []string {
		return []string{o.Text, string(o.Status), strings.Join(o.Reasons, " ")}
	}))
}

func (d *document) rules(rules []run.Ruling) {
	d.section("Rules", table([]string{"rule", "status", "text", "why"}, rules, func(rule run.Ruling) []string {
		return []string{rule.ID, string(rule.Status), rule.Text, ruleReasons(rule)}
	}))
}

func question(q run.Question) string {
	line := code(q.ID) + " " + inline(q.Text)
	if q.Answer != nil {
		return line + " **Answer:** " + inline(*q.Answer)
	}
	if len(q.Options) > 0 {
		line += " (" + inline(strings.Join(q.Options, " / ")) + ")"
	}
	return line + " **Open.**"
}

func ruleReasons(rule run.Ruling) string {
	if len(rule.Assessments) == 0 {
		return "nobody addressed it"
	}
	reasons := make([]string, len(rule.Assessments))
	for i, a := range rule.Assessments {
		reasons[i] = fmt.Sprintf("%s, %s: %s%s", a.Worker, a.Status, a.Reason, places(a.Evidence))
	}
	return strings.Join(reasons, "; ")
}

func places(evidence []run.Evidence) string {
	if len(evidence) == 0 {
		return ""
	}
	names := make([]string, len(evidence))
	for i, e := range evidence {
		names[i] = place(e)
	}
	return " [" + strings.Join(names, ", ") + "]"
}

func findingFacts(r *record.Record, f analysis.Finding) string {
	facts := []string{
		code(f.ID), "**" + string(f.Severity) + "**", standing(f), inline("raised by " + raisers(f)),
	}
	if f.Proven() {
		facts = slices.Insert(facts, 2, "**"+proofMark(f)+"**")
	}
	for _, fact := range backing(r, f) {
		facts = append(facts, inline(fact))
	}
	if f.Trend != "" && (r.PreviousRun != "" || f.Trend != analysis.TrendNew) {
		facts = append(facts, trendWord(f.Trend))
	}
	if f.Reason != "" {
		facts[len(facts)-1] += " (" + inline(f.Reason) + ")"
	}
	return strings.Join(facts, " · ")
}

func (d *document) finding(r *record.Record, f analysis.Finding, brief bool) {
	d.add("### "+inline(f.Title), findingFacts(r, f), prose(f.Detail))
	if !brief || f.Status == run.Ungrounded {
		d.quotes(f.Evidence)
	}
	if !brief {
		for _, field := range f.Fields {
			d.field(field.Title, field)
		}
	}
	d.reproduction(f, brief)
	d.proof(r, f)
	d.add(bullets(f.Votes, func(v analysis.Vote) string {
		reason := inline(v.Reason + places(v.Evidence))
		return fmt.Sprintf("%s, round %d, **%s**: %s", inline(v.Worker), v.Round, voteWord(v), reason)
	}))
	d.list("Merged into it:", bullets(mergedInto(f), func(m run.Member) string {
		words := m.Title
		if d.medium == alone {
			words += ". " + m.Detail
		}
		return inline(fmt.Sprintf("%s (%s): %s%s", m.Author(), m.Severity, words, places(m.Evidence)))
	}))
}

// mergedInto leaves out the member that represents the others.
func mergedInto(f analysis.Finding) []run.Member { return f.Members[min(len(f.Members), 1):] }

func (d *document) reproduction(f analysis.Finding, brief bool) {
	if f.Receipt != nil {
		d.add("**"+inline(receiptLine(f.Receipt))+"**", codeBlock(transcript(f.Receipt)))
	} else if f.Repro != "" && !brief && !f.Proven() {
		d.add("A command to reproduce it, which synod has not run:", codeBlock(f.Repro))
	}
	d.asked(f.Asked)
}

func (d *document) quotes(evidence []run.Evidence) {
	for _, e := range evidence {
		d.add(code(place(e)) + "\n" + codeBlock(text.Clip(e.Quote, maxQuoteLength)))
	}
}

func (d *document) field(label string, f run.Field) {
	label = "**" + inline(label+":") + "**"
	if strings.Contains(f.Text, "\n") {
		d.add(label, prose(f.Text))
	} else {
		d.add(strings.TrimSpace(label + " " + inline(f.Text)))
	}
	d.add(bullets(f.Items, inline))
	d.quotes(f.Evidence)
}

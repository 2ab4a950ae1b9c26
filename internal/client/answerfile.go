package client

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/text"
)

// The limits of a file that holds one answer, and of one that holds several.
var (
	AnswerLimit  = config.Limit{Bytes: run.MaxSignalText, Kind: "an answer", Remedy: tooLongRemedy}
	AnswersLimit = config.Limit{Bytes: 1 << 20, Kind: "a file of answers", Remedy: tooLongRemedy}
)

const tooLongRemedy = "give long texts to a run with --input"

const howToAnswer = "start each answer on a line of its own with its id, such as `q1: `, or give one as QUESTION TEXT"

// The parts of an answer's first line. An id may come with the Markdown of the report from which it was copied.
const (
	blank     = `[\s\p{Zs}]`
	opening   = `(?:[#>]+` + blank + `*)?[\x60*_\[(]*`
	closing   = `[\x60*_\]]*` + blank + `*`
	typedID   = `(?:q|question|answer)` + blank + `*#?(\d+)`
	separator = `([:：]|[.)]` + blank + `|[.)]?$|[-–—]+>?` + blank + `)(?:\*\*(?:` + blank + `|$))?`
)

var (
	// answerStart has the question's number, the separator and the start of the answer as its groups.
	answerStart = regexp.MustCompile(`(?i)^` + opening + typedID + closing + separator + `(.*)`)
	// buriedID is an id that starts no answer, but may have been meant to. One of its groups has the number.
	buriedID  = regexp.MustCompile(`(?i)^\W*(?:` + typedID + `|a(\d+))\b|\b` + typedID + closing + `[:：=]`)
	jsonStart = regexp.MustCompile(`(?i)^(?:\{\s*"q\d+"|\[\s*\{\s*"(?:question|text|revision)")`)
)

// ParseAnswers reads a file of answers: lines that start "q1:", a JSON object from ids to texts, or a JSON list
// of signal payloads. Any other text answers the only open question. What could be read in two ways is refused.
func ParseAnswers(name, content string, questions []run.Question) ([]control.AnswerQuestion, error) {
	file := answerFile{name: name, questions: questions, lineOf: map[string]int{}}
	var err error
	if isAnswersJSON(content) {
		err = file.readJSON(content)
	} else {
		err = file.readLines(text.TypedLines(content))
	}
	if err != nil {
		return nil, err
	}
	for i, answer := range file.answers {
		file.answers[i].Text = strings.TrimSpace(answer.Text)
		if err := control.CheckText("answer to "+answer.Question, file.answers[i].Text); err != nil {
			return nil, file.refuse(file.lineOf[answer.Question], "%v", err)
		}
	}
	if len(file.answers) == 0 {
		return nil, fault.Usage("cannot tell which questions %s answers, since it holds no answer", name).Next(howToAnswer)
	}
	return file.answers, nil
}

type answerFile struct {
	name      string
	questions []run.Question
	answers   []control.AnswerQuestion
	// lineOf says where each question's answer starts.
	lineOf map[string]int
}

func (f *answerFile) refuse(line int, format string, args ...any) error {
	return fault.Usage("%s:%d: %s", f.name, line, fmt.Sprintf(format, args...)).Next(howToAnswer)
}

func hasQuestion(questions []run.Question, id string) bool {
	return slices.ContainsFunc(questions, func(q run.Question) bool { return q.ID == id })
}

func (f *answerFile) add(line int, answer control.AnswerQuestion) error {
	if !hasQuestion(f.questions, answer.Question) {
		return f.refuse(line, "the run has no question %q", answer.Question)
	}
	if first, seen := f.lineOf[answer.Question]; seen {
		return f.refuse(line, "%s is answered twice, first on line %d", answer.Question, first)
	}
	f.lineOf[answer.Question] = line
	f.answers = append(f.answers, answer)
	return nil
}

// isAnswersJSON is also true of broken JSON, which must not pass for the text of one answer.
func isAnswersJSON(content string) bool {
	content = strings.TrimSpace(content)
	var byID map[string]string
	isObjectOfTexts := strings.HasPrefix(content, "{") && json.Unmarshal([]byte(content), &byID) == nil
	return isObjectOfTexts || content == "[]" || jsonStart.MatchString(content)
}

// readJSON walks the document, since a map would drop the first of two answers to one question.
func (f *answerFile) readJSON(content string) error {
	lineAt := func(offset int) int { return 1 + strings.Count(content[:min(offset, len(content))], "\n") }
	err := json.Unmarshal([]byte(content), new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return f.refuse(lineAt(int(syntax.Offset)-1), "this is not valid JSON: %v", syntax)
	}
	for key, value := range gjson.Parse(content).ForEach {
		answer, ok := jsonAnswer(key, value)
		if !ok {
			return f.refuse(lineAt(value.Index), "%s is not an answer", text.Clip(text.Line(value.Raw), 40))
		}
		if err := f.add(lineAt(value.Index), answer); err != nil {
			return err
		}
	}
	return nil
}

// jsonAnswer reads a member of an object, or an element of a list.
func jsonAnswer(key, value gjson.Result) (answer control.AnswerQuestion, ok bool) {
	if key.Type == gjson.String {
		isScalar := value.Type != gjson.JSON && value.Type != gjson.Null
		return control.AnswerQuestion{Question: QuestionID(key.Str), Text: value.String()}, isScalar
	}
	err := json.Unmarshal([]byte(value.Raw), &answer)
	answer.Question = QuestionID(answer.Question)
	return answer, err == nil
}

func (f *answerFile) readLines(lines []text.TypedLine) error {
	first := slices.IndexFunc(lines, func(line text.TypedLine) bool { return line.Text != "" })
	if first < 0 {
		return nil
	}
	lines = lines[first:]
	var starts []int
	for i, line := range lines {
		answer, startsOne := f.answerOn(line)
		if !startsOne {
			continue
		}
		if err := f.add(line.Number, answer); err != nil {
			return err
		}
		starts = append(starts, i)
	}
	if open := run.OpenQuestions(f.questions); len(starts) == 0 && len(open) == 1 {
		return f.add(lines[0].Number, control.AnswerQuestion{Question: open[0].ID, Text: joinRaw(lines)})
	}
	if len(starts) == 0 || starts[0] > 0 {
		return f.refuse(lines[0].Number, "cannot tell which question this line answers")
	}
	ends := append(slices.Clone(starts[1:]), len(lines))
	for i := range f.answers {
		own := lines[starts[i]:ends[i]]
		if err := f.checkNoneBuried(f.answers[i].Question, own); err != nil {
			return err
		}
		f.answers[i].Text += "\n" + joinRaw(own[1:])
	}
	return nil
}

// answerOn reads the first line of an answer. "q7:" always is one, but "Q4." only if the run has that question.
func (f *answerFile) answerOn(line text.TypedLine) (control.AnswerQuestion, bool) {
	found := answerStart.FindStringSubmatch(line.Item)
	if found == nil {
		return control.AnswerQuestion{}, false
	}
	answer := control.AnswerQuestion{Question: "q" + found[1], Text: found[3]}
	isPlainID := found[2] == ":" && strings.HasPrefix(strings.ToLower(line.Item), "q")
	return answer, isPlainID || hasQuestion(f.questions, answer.Question)
}

// checkNoneBuried refuses an answer's lines if they seem to hold the answer to a question that would stay open.
func (f *answerFile) checkNoneBuried(owner string, lines []text.TypedLine) error {
	open := run.OpenQuestions(f.questions)
	listed := 0 // the last number of a list within the answer
	for i, line := range lines {
		var suspects []string
		for _, found := range buriedID.FindAllStringSubmatch(line.Item, -1) {
			suspects = append(suspects, "q"+strings.Join(found[1:], ""))
		}
		number, err := strconv.Atoi(strings.Trim(line.Marker, "().:"))
		if i > 0 && err == nil && number == listed+1 {
			listed = number
		} else if i > 0 && err == nil {
			suspects = append(suspects, fmt.Sprint("q", number))
		}
		for _, id := range suspects {
			if _, answered := f.lineOf[id]; !answered && hasQuestion(open, id) {
				return f.refuse(line.Number, "cannot tell whether this answers %s or is part of the answer to %s", id, owner)
			}
		}
	}
	return nil
}

func joinRaw(lines []text.TypedLine) string {
	raw := make([]string, len(lines))
	for i, line := range lines {
		raw[i] = line.Raw
	}
	return strings.Join(raw, "\n")
}

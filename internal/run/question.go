package run

import "slices"

// Question is something that an agent asked the user.
type Question struct {
	ID       string       `json:"id"`
	Text     string       `json:"text"`
	Options  List[string] `json:"options"`
	Blocking bool         `json:"blocking"`
	Answer   *string      `json:"answer"`
	AskedBy  List[string] `json:"askedBy"`
	// Criteria are those that no verifier could check, if the question is about that. Waiving them answers it.
	Criteria []string `json:"criteria,omitempty"`
	// Releases is the check of the acceptance tests that the question is about, if it is about any.
	// Waiving that check answers it, and an answer that starts with the word AnswerRelease waives the check.
	Releases string `json:"releases,omitempty"`
}

// AnswerRelease is the answer that releases acceptance tests.
const AnswerRelease = "release"

// Exchange is a question that the user has answered.
type Exchange struct {
	ID       string `json:"id"`
	Question string `json:"question"`
	Answer   string `json:"answer"`
}

// OpenQuestions lists those that have no answer.
func OpenQuestions(questions []Question) []Question {
	return slices.DeleteFunc(slices.Clone(questions), func(q Question) bool { return q.Answer != nil })
}

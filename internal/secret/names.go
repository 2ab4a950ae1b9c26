package secret

import (
	"slices"
	"strings"
	"unicode"
)

// hint is what a name says about its value.
type hint int

const (
	// hintNone is for a name that says nothing, or says where a secret is.
	hintNone hint = iota
	// hintRandom is for a name such as AUTH_HEADER, whose value is a secret only if it looks random.
	hintRandom
	// hintKey is for a name such as COOKIE_KEY, whose value is a secret unless it is a short identifier.
	hintKey
	// hintPassword is for a name whose value a person may have chosen.
	hintPassword
)

var (
	passwordWords = strings.Fields("PASS PWD PW SSHPASS PASSCODE PASSWORDS SECRETS")
	// The endings also count inside a word, as in PGPASSWORD.
	passwordEndings = strings.Fields("PASSWORD PASSWD PASSPHRASE SECRET")
	keyWords        = strings.Fields("KEY KEYS TOKENS CREDENTIAL CREDENTIALS CREDS AUTH OAUTH AUTHORIZATION PAT COOKIE")
	keyEndings      = strings.Fields("TOKEN APIKEY SECRETKEY ACCESSKEY PRIVATEKEY ACCOUNTKEY")
	randomWords     = strings.Fields("WEBHOOK DSN SALT JWT BEARER SIG SIGNATURE")
	// A key of one of these kinds opens nothing.
	openKeys = strings.Fields("PUBLIC PUBLISHABLE CACHE SORT PARTITION PRIMARY FOREIGN ROUTING PROJECT CONFIG IDEMPOTENCY")
	// A name that ends with one of these says where a secret is, or how it is used.
	placeWords  = strings.Fields("FILE PATH DIR ID SOCK NAME TYPE METHOD")
	aspectWords = strings.Fields(`URL URI HOST DOMAIN ENDPOINT HEADER PREFIX MODE PROVIDER BACKEND STORE HELPER COMMAND
		CMD USER USERNAME EMAIL ALGORITHM ISSUER AUDIENCE SCOPE SCOPES REGION FIELD FORMAT MODEL TTL EXPIRY TIMEOUT
		LENGTH ENABLED REQUIRED POLICY`)
)

func hintOf(name string) hint {
	words := wordsOf(name)
	if len(words) == 0 || name == "PWD" || slices.Contains(placeWords, words[len(words)-1]) {
		return hintNone
	}
	strongest := hintNone
	for i, word := range words {
		isOpenKey := word == "KEY" && i > 0 && slices.Contains(openKeys, words[i-1])
		if !isOpenKey {
			strongest = max(strongest, hintOfWord(word))
		}
	}
	if slices.Contains(aspectWords, words[len(words)-1]) {
		return min(strongest, hintRandom)
	}
	return strongest
}

func hintOfWord(word string) hint {
	endsWord := func(ending string) bool { return strings.HasSuffix(word, ending) }
	switch {
	case slices.Contains(passwordWords, word), slices.ContainsFunc(passwordEndings, endsWord):
		return hintPassword
	case slices.Contains(keyWords, word), slices.ContainsFunc(keyEndings, endsWord):
		return hintKey
	case slices.Contains(randomWords, word):
		return hintRandom
	default:
		return hintNone
	}
}

// Suggests reports whether a name is one under which people keep secrets.
func Suggests(name string) bool { return hintOf(name) >= hintKey }

// wordsOf splits DB_PASSWORD2, db-password and dbPassword alike, into upper case.
func wordsOf(name string) []string {
	var spaced strings.Builder
	var before rune
	for _, r := range name {
		if !unicode.IsLetter(r) || unicode.IsLower(before) && unicode.IsUpper(r) {
			spaced.WriteByte(' ')
		}
		if unicode.IsLetter(r) {
			spaced.WriteRune(unicode.ToUpper(r))
		}
		before = r
	}
	return strings.Fields(spaced.String())
}

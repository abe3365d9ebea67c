package consent

import (
	"slices"
	"strings"
	"unicode"
)

// Words that refuse or put off, in English and then in other languages, with no apostrophes.
const refusals = `no not nope nah naw never none dont doesnt didnt wont cant cannot shouldnt mustnt
	isnt arent wasnt wouldnt couldnt stop wait hold hang pause cancel abort halt
	deny denied decline declined refuse refused reject rejected forbid forbidden disagree disallow negative
	later tomorrow maybe perhaps unsure wrong incorrect nevermind forget skip n noo nooo
	nein nicht warte non pas attends nee niet nej nei ikke inte não nao nie ne ei hayır espera нет не ні`

// Phrases that agree, though they hold such a word.
var idioms = strings.NewReplacer(
	" no problem ", " ", " no problems ", " ", " no worries ", " ", " no objection ", " ", " no objections ", " ",
	" not a problem ", " ", " why not ", " ", " dont mind ", " ", " cant wait ", " ", " pas de problème ", " ",
)

// IsYes reports whether words can stand as agreement. It errs towards no: a refusal, a doubt or a question
// anywhere in them is enough, and the person can always be asked for a plain yes.
func IsYes(words string) bool {
	if strings.ContainsAny(words, "?？¿👎❌🚫🛑⛔不别別") || strings.Contains(words, "いいえ") ||
		strings.Contains(words, "아니") {
		return false
	}
	plain := strings.NewReplacer("'", "", "’", "").Replace(strings.ToLower(words))
	said := strings.FieldsFunc(plain, func(r rune) bool { return !unicode.IsLetter(r) })
	if len(said) == 0 {
		return strings.ContainsAny(words, "👍✅👌")
	}
	said = strings.Fields(idioms.Replace(" " + strings.Join(said, " ") + " "))
	return !slices.ContainsFunc(strings.Fields(refusals), func(word string) bool { return slices.Contains(said, word) })
}

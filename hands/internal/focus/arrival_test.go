package focus_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/focus"
)

func holding(text string) desktop.Focus {
	return desktop.Focus{Ref: "field", Readable: true, Before: text, Caret: utf8.RuneCountInString(text)}
}

func TestCompare(t *testing.T) {
	for _, c := range []struct {
		before, typed, after string
		want                 focus.Arrival
	}{
		{"Dear ", "Zoë", "Dear Zoë", focus.Exact},
		{"", `it's "so" - yes`, "It’s “so” – yes", focus.Altered},
		{"", "a😀b", "a😀\ufeffb", focus.Exact},
		{"", "5551234", "(555) 123-4", focus.Altered},
		{"", "1250", "1,250", focus.Altered},
		{"", "010226", "01.02.26", focus.Altered},
		{"", "1250.50", "$1,250.50", focus.Altered},
		{"", "300", "3.00", focus.Missing},
		{"", "5", "0.05", focus.Missing},
		{"", "125000", "1.250,00 €", focus.Missing},
		{"1.", "5", "1.5", focus.Exact},
		{"", "/tmp/a.txt", "/", focus.Missing},
		{"", "-5", "5", focus.Missing},
		{"", "1.5", "15", focus.Missing},
		{"", "abcdef", "abcd", focus.Missing},
		{"abc", "abc", "abc", focus.Missing},
		{"aaaa", "aa", "aaaaa", focus.Missing},
	} {
		assert.Equal(t, c.want, focus.Compare(holding(c.before), holding(c.after), c.typed), "%+v", c)
	}
	assert.Equal(t, focus.Unknown, focus.Compare(holding(""), desktop.Focus{}, "a"))
}

func TestAnyLostKeyIsNoticed(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(least int) (runes []rune) {
		alphabet := []rune("aAb -'é测")
		for range least + random.IntN(8) {
			runes = append(runes, alphabet[random.IntN(len(alphabet))])
		}
		return runes
	}
	for range 2000 {
		before, typed := string(text(0)), text(1)
		lost := random.IntN(len(typed))
		arrived := slices.Delete(slices.Clone(typed), lost, lost+1)
		assert.Equal(t, focus.Exact, focus.Compare(holding(before), holding(before+string(typed)), string(typed)))
		assert.Equal(t, focus.Missing, focus.Compare(holding(before), holding(before+string(arrived)), string(typed)))
	}
}

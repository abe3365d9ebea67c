package desktop

import (
	"image"
	"strings"
)

// TextLine is a run of recognised words that read as one phrase.
type TextLine struct {
	Text       string          // the words, joined by single spaces
	Box        image.Rectangle // pixels of the picture, from its top left
	Confidence float64         // 0..1
	Words      []Word
}

// Word is one word of a TextLine.
type Word struct {
	Text       string
	Box        image.Rectangle
	Confidence float64
}

// Add puts a word at the end of the line.
func (l *TextLine) Add(w Word) {
	l.Words = append(l.Words, w)
	l.Text = strings.TrimSpace(l.Text + " " + w.Text)
	l.Box = l.Box.Union(w.Box)
	l.Confidence += (w.Confidence - l.Confidence) / float64(len(l.Words))
}

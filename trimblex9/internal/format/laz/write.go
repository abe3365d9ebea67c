package laz

import (
	"io"

	"github.com/devicemcp/devicemcp/shared/rescue"
)

// ChunkSize is the number of points in every chunk but the last, unless they are variable.
const ChunkSize = 50_000

// Writer compresses chunks, several at once, and stores them in order. Its layout is format 0 to 3, 6 or 7, plain.
type Writer struct {
	Layout
	// Chunks are those stored so far.
	Chunks []Chunk

	w          io.WriterAt
	start, end int64
	coding     []chan coded
}

type coded struct {
	data   []byte
	points int
	err    error
}

// NewWriter starts a file's points at a position.
func NewWriter(w io.WriterAt, l Layout, at int64) *Writer {
	return &Writer{Layout: l, w: w, start: at, end: at + positionSize}
}

// Add takes over the points of one chunk, of which there is at least one.
func (w *Writer) Add(points []Point) error {
	encode := encodePointwise
	if w.IsLayered() {
		encode = encodeLayered
	}
	result := make(chan coded, 1)
	go func() {
		c := coded{points: len(points)}
		c.err = rescue.Call(func() error {
			c.data = encode(w.Layout, points)
			return nil
		})
		result <- c
	}()
	w.coding = append(w.coding, result)
	return w.storeUntil(workers())
}

// storeUntil stores chunks until only so many are still being coded.
func (w *Writer) storeUntil(coding int) error {
	for ; len(w.coding) > coding; w.coding = w.coding[1:] {
		c := <-w.coding[0]
		if c.err != nil {
			return c.err
		}
		w.Chunks = append(w.Chunks, Chunk{At: w.end, Size: int64(len(c.data)), Points: int64(c.points)})
		if err := w.append(c.data); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) append(data []byte) error {
	_, err := w.w.WriteAt(data, w.end)
	w.end += int64(len(data))
	return err
}

// Finish stores the remaining chunks and their table, and returns the position after it.
func (w *Writer) Finish(variable bool) (end int64, err error) {
	if err := w.storeUntil(0); err != nil {
		return 0, err
	}
	if _, err := w.w.WriteAt(le.AppendUint64(nil, uint64(w.end)), w.start); err != nil {
		return 0, err
	}
	err = w.append(encodeTable(w.Chunks, variable))
	return w.end, err
}

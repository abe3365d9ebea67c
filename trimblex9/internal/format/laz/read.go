package laz

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/devicemcp/devicemcp/shared/rescue"
)

const (
	batchSize = 1 << 13
	// batchesAhead is how far a chunk is decoded before its turn: all of a usual one.
	batchesAhead = 8
	// maxChunkBytes is a thousand times a usual chunk.
	maxChunkBytes = 256 << 20
)

// workers is how many chunks are coded at once. More would wait for whoever takes or gives the points.
func workers() int { return min(runtime.GOMAXPROCS(0), 4) }

// Reader decompresses a file's points.
type Reader struct {
	Layout
	r        io.ReaderAt
	chunks   []Chunk
	version3 bool
}

// NewReader checks the description and the table of chunks of a file that has so many points from a position on.
func NewReader(r io.ReaderAt, size int64, l Layout, description []byte, at, points int64) (*Reader, error) {
	chunkSize, version3, err := readDescription(l, description)
	if err != nil {
		return nil, err
	}
	reader := &Reader{Layout: l, r: r, version3: version3}
	if points > 0 {
		reader.chunks, err = readTable(r, size, l, at, points, chunkSize)
		return reader, err
	}
	if tableAt, _ := findTable(r, size, at); tableAt != at+positionSize && size > at+positionSize+int64(l.RecordSize) {
		return nil, errors.New("malformed: it declares no points but holds some; its writer did not finish")
	}
	return reader, nil
}

// Each visits the points in order, in batches. It can be run again and again.
func (r *Reader) Each(ctx context.Context, visit func([]Point) error) error {
	group, ctx := errgroup.WithContext(ctx)
	turns := make(chan chan []Point, workers()-1)
	group.Go(func() error {
		defer close(turns)
		for _, chunk := range r.chunks {
			batches := make(chan []Point, batchesAhead)
			if err := send(ctx, turns, batches); err != nil {
				return err
			}
			group.Go(func() error {
				defer close(batches)
				return rescue.Call(func() error { return r.decode(ctx, chunk, batches) })
			})
		}
		return nil
	})
	group.Go(func() error { return rescue.Call(func() error { return drain(turns, visit) }) })
	return group.Wait()
}

func send[T any](ctx context.Context, to chan<- T, v T) error {
	select {
	case to <- v:
		return ctx.Err()
	case <-ctx.Done():
		return ctx.Err()
	}
}

func drain(turns <-chan chan []Point, visit func([]Point) error) error {
	for batches := range turns {
		for batch := range batches {
			if err := visit(batch); err != nil {
				return err
			}
		}
	}
	return nil
}

// chunkDecoder gives the points of a chunk after its first.
type chunkDecoder interface {
	next() Point
	corrupt() bool
}

func (r *Reader) decode(ctx context.Context, chunk Chunk, batches chan<- []Point) error {
	first, rest, err := r.open(chunk)
	if err != nil {
		return fmt.Errorf("truncated or malformed: the chunk at byte %d: %w", chunk.At, err)
	}
	for done := int64(0); done < chunk.Points; done += batchSize {
		batch := make([]Point, 0, min(chunk.Points-done, batchSize))
		if done == 0 {
			batch = append(batch, first)
		}
		for len(batch) < cap(batch) {
			batch = append(batch, rest.next())
		}
		if chunk.Points > 1 && rest.corrupt() {
			return fmt.Errorf("truncated or malformed: the chunk at byte %d does not decode", chunk.At)
		}
		if err := send(ctx, batches, batch); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) open(chunk Chunk) (first Point, rest chunkDecoder, err error) {
	if chunk.Size > maxChunkBytes {
		return first, nil, errors.New("it is over 256 MB")
	}
	data := make([]byte, chunk.Size)
	if _, err := r.r.ReadAt(data, chunk.At); err != nil {
		return first, nil, err
	}
	if !r.IsLayered() {
		return r.Point(data), newPointwiseDecoder(r.Layout, data), nil
	}
	rest, err = newLayeredDecoder(r.Layout, r.version3, data, chunk.Points)
	return r.Point(data), rest, err
}

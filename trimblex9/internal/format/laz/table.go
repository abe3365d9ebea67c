package laz

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// The points of a file are the position of their table of chunks, the chunks, and then that table.

const positionSize = 8

// Chunk is a run of points in a file.
type Chunk struct{ At, Size, Points int64 }

// readTable returns the chunks that hold so many points from a position on.
func readTable(r io.ReaderAt, size int64, l Layout, at, points int64, chunkSize uint32) ([]Chunk, error) {
	tableAt, err := findTable(r, size, at)
	if err != nil {
		return nil, err
	}
	at += positionSize
	var head struct{ Version, Chunks uint32 }
	in := io.NewSectionReader(r, tableAt, size-tableAt)
	if binary.Read(in, le, &head) != nil || int64(head.Chunks) > (tableAt-at)/int64(l.RecordSize)+1 {
		return nil, errors.New("truncated or malformed: its table of chunks cannot be read")
	}
	const mostPerChunk = 16 // bytes of the table
	coded, err := io.ReadAll(io.LimitReader(in, mostPerChunk*int64(head.Chunks+1)))
	if err != nil {
		return nil, err
	}
	d, numbers := newDecoder(coded), newIntegerCoder(32)
	var chunks []Chunk
	var count, length uint32
	for range head.Chunks {
		chunk := Chunk{At: at, Points: min(int64(chunkSize), points)}
		if chunkSize == variableChunks {
			count += uint32(numbers.difference(d, 0))
			chunk.Points = int64(count)
		}
		length += uint32(numbers.difference(d, 1))
		chunk.Size = int64(length)
		at += chunk.Size
		points -= chunk.Points
		if d.corrupt || at > tableAt || points < 0 || chunk.Points > 0 && chunk.Size < int64(l.RecordSize) {
			return nil, errors.New("truncated or malformed: its table of chunks does not fit its points")
		}
		if chunk.Points > 0 {
			chunks = append(chunks, chunk)
		}
	}
	if points > 0 {
		return nil, fmt.Errorf("truncated or malformed: its chunks lack %d of the points that it declares", points)
	}
	return chunks, nil
}

func findTable(r io.ReaderAt, size, pointsAt int64) (tableAt int64, err error) {
	const streamed = -1 // and the file ends with the position
	err = binary.Read(io.NewSectionReader(r, pointsAt, positionSize), le, &tableAt)
	if err == nil && tableAt == streamed {
		err = binary.Read(io.NewSectionReader(r, size-positionSize, positionSize), le, &tableAt)
	}
	switch {
	case err == nil && tableAt == pointsAt:
		return 0, errors.New("malformed: it has no table of chunks; its writer did not finish")
	case err != nil || tableAt < pointsAt+positionSize || tableAt > size:
		return 0, errors.New("truncated: its table of chunks lies outside the file")
	}
	return tableAt, nil
}

func encodeTable(chunks []Chunk, variable bool) []byte {
	table := le.AppendUint32(make([]byte, 4), uint32(len(chunks)))
	if len(chunks) == 0 {
		return table
	}
	out, numbers := newEncoder(), newIntegerCoder(32)
	var before Chunk
	for _, chunk := range chunks {
		if variable {
			numbers.put(out, 0, int32(chunk.Points-before.Points))
		}
		numbers.put(out, 1, int32(chunk.Size-before.Size))
		before = chunk
	}
	return append(table, out.finish()...)
}

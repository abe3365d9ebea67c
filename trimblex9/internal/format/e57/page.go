// Package e57 reads and writes the points of ASTM E57 files.
//
// It follows real files and the behaviour of libE57Format; the standard's own
// text was not at hand.
package e57

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"sync"
)

var le = binary.LittleEndian

// A file is pages of content, each ending in its checksum. Stored offsets are
// physical, counting the checksums; stored lengths are logical.
const (
	pageSize    = 1024
	pageContent = 1020
)

var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

func checksum(content []byte) uint32 { return crc32.Checksum(content, castagnoli()) }

func physical(logical int64) uint64 {
	return uint64(logical/pageContent*pageSize + logical%pageContent)
}

// pageReader gives the content of a file from some offset on, checking each page.
type pageReader struct {
	in   *bufio.Reader
	next int64 // the number of the page to read
	skip int   // bytes of it before the offset
	page [pageSize]byte
	rest []byte
}

func newPageReader(r io.ReaderAt, size int64, offset uint64) *pageReader {
	at := int64(min(offset, uint64(size)))
	first := at / pageSize
	return &pageReader{
		in:   bufio.NewReaderSize(io.NewSectionReader(r, first*pageSize, size), 64*pageSize),
		next: first,
		skip: int(min(at%pageSize, pageContent)),
	}
}

func (p *pageReader) Read(out []byte) (int, error) {
	for len(p.rest) == 0 {
		if _, err := io.ReadFull(p.in, p.page[:]); err != nil {
			return 0, fmt.Errorf("page %d: %w", p.next, io.ErrUnexpectedEOF)
		}
		if checksum(p.page[:pageContent]) != binary.BigEndian.Uint32(p.page[pageContent:]) {
			return 0, fmt.Errorf("page %d fails its checksum", p.next)
		}
		p.rest, p.skip, p.next = p.page[p.skip:pageContent], 0, p.next+1
	}
	n := copy(out, p.rest)
	p.rest = p.rest[n:]
	return n, nil
}

// pageWriter writes content in pages. It remembers its first error.
type pageWriter struct {
	w       io.WriterAt
	at      int64  // logical
	pending []byte // content from the start of a page, not yet written
	sealed  []byte
	err     error
}

func (p *pageWriter) write(content []byte) {
	p.pending, p.at = append(p.pending, content...), p.at+int64(len(content))
	whole := len(p.pending) / pageContent * pageContent
	p.put(p.at-int64(len(p.pending)), p.pending[:whole])
	p.pending = append(p.pending[:0], p.pending[whole:]...)
}

// put writes whole pages at a logical offset.
func (p *pageWriter) put(at int64, content []byte) {
	p.sealed = p.sealed[:0]
	for ; len(content) > 0; content = content[pageContent:] {
		page := content[:pageContent]
		p.sealed = binary.BigEndian.AppendUint32(append(p.sealed, page...), checksum(page))
	}
	if p.err == nil {
		_, p.err = p.w.WriteAt(p.sealed, int64(physical(at)))
	}
}

// endPage fills the present page with zeros.
func (p *pageWriter) endPage() { p.write(make([]byte, (pageContent-len(p.pending))%pageContent)) }

// reserve leaves room for a header that is known only later, and returns where
// it will stand and what writes it. The header is alone on its page, at the
// start or the end, so that no page is ever read back.
func (p *pageWriter) reserve(within int) (at int64, fill func(header any)) {
	p.endPage()
	start := p.at
	p.write(make([]byte, pageContent))
	return start + int64(within), func(header any) {
		page := make([]byte, pageContent)
		_, _ = binary.Encode(page[within:], le, header) // the caller left room
		p.put(start, page)
	}
}

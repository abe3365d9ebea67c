package e57

import "encoding/binary"

// index is the least index packet: one entry, for the first record.
type index struct {
	Kind, Flags     uint8
	LengthLessOne   uint16
	Entries         uint16
	Level           uint8
	_               [9]byte
	Record, ChunkAt uint64
}

const indexSize = 32

// writeIndex puts the index ahead of the data. Older versions of the reference library refuse a short index packet
// when they come upon one; but they read on from the first data packet, and so never meet this.
func writeIndex(pages *pageWriter) (indexAt, dataAt uint64) {
	indexAt, dataAt = physical(pages.at), physical(pages.at+indexSize)
	packet, _ := binary.Append(nil, le, index{LengthLessOne: indexSize - 1, Entries: 1, ChunkAt: dataAt}) // fixed size
	pages.write(packet)
	return indexAt, dataAt
}

// packer writes values of a few bits, the least significant first.
type packer struct {
	width   int
	bytes   []byte
	rest    uint64
	pending int // bits in rest
}

func (p *packer) add(value int32) {
	p.rest |= uint64(value) << p.pending
	p.pending += p.width
	if p.pending >= 32 {
		p.bytes = le.AppendUint32(p.bytes, uint32(p.rest))
		p.rest >>= 32
		p.pending -= 32
	}
}

func (p *packer) flush() {
	if p.pending > 0 {
		p.bytes = le.AppendUint32(p.bytes, uint32(p.rest))
	}
}

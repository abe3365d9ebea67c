package laz

// A model counts the values that it has coded, and now and then turns the counts into shares of the coder's range.

const (
	symbolBits = 15 // of a symbol's share
	bitBits    = 13 // of a bit's
	// hintBits of a share find a symbol at or just before the one that owns it.
	hintBits = 7
)

// symbolModel codes the symbols from 0 to n-1.
type symbolModel struct {
	counts []uint32
	starts []uint32 // of each symbol's share, and then the end of the last
	hints  [1 << hintBits]uint16
	period int
	left   int // symbols until the next refresh
}

func newSymbolModel(n int) *symbolModel {
	cells := make([]uint32, 2*n+1)
	m := &symbolModel{counts: cells[:n], starts: cells[n:], period: (n + 6) / 2}
	for i := range m.counts {
		m.counts[i] = 1
	}
	m.share(uint32(n))
	m.left = m.period
	return m
}

// lazy returns the model in a slot, which it fills on first use.
func lazy(slot **symbolModel, n int) *symbolModel {
	if *slot == nil {
		*slot = newSymbolModel(n)
	}
	return *slot
}

func (m *symbolModel) count(symbol uint32) {
	m.counts[symbol]++
	m.left--
	if m.left == 0 {
		m.refresh()
	}
}

func (m *symbolModel) refresh() {
	var total uint32
	for _, c := range m.counts {
		total += c
	}
	if total > 1<<symbolBits {
		total = 0
		for i, c := range m.counts {
			m.counts[i] = (c + 1) / 2
			total += m.counts[i]
		}
	}
	m.share(total)
	m.period = min(5*m.period/4, 8*(len(m.counts)+6))
	m.left = m.period
}

func (m *symbolModel) share(total uint32) {
	scale := 1 << 31 / total
	var below uint32
	for i, c := range m.counts {
		m.starts[i] = scale * below >> 16
		below += c
	}
	m.starts[len(m.counts)] = 1 << symbolBits
	symbol := 0
	for i := range m.hints {
		for m.starts[symbol+1] <= uint32(i)<<(symbolBits-hintBits) {
			symbol++
		}
		m.hints[i] = uint16(symbol)
	}
}

// bitModel codes one bit.
type bitModel struct {
	zeros, total uint32
	zeroShare    uint32
	period, left int
}

func newBitModel() bitModel {
	return bitModel{zeros: 1, total: 2, zeroShare: 1 << (bitBits - 1), period: 4, left: 4}
}

func (m *bitModel) count(bit uint32) {
	m.zeros += 1 - bit
	m.total++
	m.left--
	if m.left > 0 {
		return
	}
	if m.total > 1<<bitBits {
		m.zeros = (m.zeros + 1) / 2
		m.total = (m.total + 1) / 2
		if m.zeros == m.total {
			m.total++
		}
	}
	m.zeroShare = 1 << 31 / m.total * m.zeros >> (31 - bitBits)
	m.period = min(5*m.period/4, 64)
	m.left = m.period
}

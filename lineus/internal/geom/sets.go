package geom

// Sets keeps numbers in sets that can be united: which pieces of a figure hang together.
type Sets []int32

// NewSets puts each number below n in a set of its own.
func NewSets(n int) Sets {
	s := make(Sets, n)
	for i := range s {
		s[i] = int32(i)
	}
	return s
}

// Of returns the name of a number's set, which is one of its members.
func (s Sets) Of(i int) int {
	for int(s[i]) != i {
		s[i] = s[s[i]]
		i = int(s[i])
	}
	return i
}

// Unite makes one set of those of two numbers.
func (s Sets) Unite(a, b int) { s[s.Of(b)] = int32(s.Of(a)) }

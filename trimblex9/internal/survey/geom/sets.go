package geom

// Sets sorts the numbers from 0 up into sets that can be joined. Each set is named by its least member.
type Sets []int

// NewSets returns n sets of one number each.
func NewSets(n int) Sets {
	s := make(Sets, n)
	for i := range s {
		s[i] = i
	}
	return s
}

// Of returns the set that holds i.
func (s Sets) Of(i int) int {
	for s[i] != i {
		s[i] = s[s[i]]
		i = s[i]
	}
	return i
}

// Join makes one set of those that hold i and j.
func (s Sets) Join(i, j int) {
	i, j = s.Of(i), s.Of(j)
	s[max(i, j)] = min(i, j)
}

// Members returns the numbers in the set that holds i, in order.
func (s Sets) Members(i int) (members []int) {
	set := s.Of(i)
	for j := range s {
		if s.Of(j) == set {
			members = append(members, j)
		}
	}
	return members
}

// Largest returns the members of the largest set that holds one of the numbers given; of equals, the first.
func (s Sets) Largest(among []int) (members []int) {
	sizes := make([]int, len(s))
	for j := range s {
		sizes[s.Of(j)]++
	}
	best := -1
	for _, i := range among {
		if best < 0 || sizes[s.Of(i)] > sizes[s.Of(best)] {
			best = i
		}
	}
	if best < 0 {
		return nil
	}
	return s.Members(best)
}

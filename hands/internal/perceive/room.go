package perceive

import "encoding/json"

// MaxText is about the most text, in bytes, that one result may hold. Clients
// cut or refuse results of 25,000 tokens.
const MaxText = 55_000

// Room is the bytes left in a result.
type Room int

// Take counts v as JSON, and reports whether it still fitted.
func (r *Room) Take(v any) bool {
	text, _ := json.Marshal(v) // a value that cannot be encoded fails the result itself
	*r -= Room(len(text) + 1)
	return *r >= 0
}

// Fitting returns as many of the first items as one result has room for.
func Fitting[T any](items []T, room Room) []T {
	for i, item := range items {
		if !room.Take(item) {
			return items[:i]
		}
	}
	return items
}

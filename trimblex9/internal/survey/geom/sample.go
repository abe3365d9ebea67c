package geom

import (
	"math"
	"slices"
)

// Quantile returns the value that a share q of the values lie below, or 0 of none. It sorts values.
func Quantile(values []float64, q float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	whole, part := math.Modf(q * float64(len(values)-1))
	i := int(whole)
	return values[i] + part*(values[min(i+1, len(values)-1)]-values[i])
}

// Median returns the middle value, or 0 of none. It sorts values.
func Median(values []float64) float64 { return Quantile(values, 0.5) }

// Share returns part over whole, or 0 of nothing.
func Share[T int | int64 | float64](part, whole T) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// Thin returns at most n items, evenly spread through the list.
func Thin[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	kept := make([]T, n)
	for i := range kept {
		kept[i] = items[int64(i)*int64(len(items))/int64(n)]
	}
	return kept
}

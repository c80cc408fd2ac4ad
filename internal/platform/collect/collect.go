// Package collect gathers items into short lists.
package collect

import "slices"

// Distinct returns the list with those of the items that it lacks, in their order.
// It never writes to the array behind the list, which others may share.
func Distinct[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(slices.Clip(list), item)
		}
	}
	return list
}
